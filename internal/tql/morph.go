package tql

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"tensormorph/internal/analysis"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/lineage"
	"tensormorph/internal/stats"
)

// This file holds the fields and the method of a morph.

const morphNamespace = "morph"

// Morph is a model that is computed from others.
type Morph interface {
	// Parents names the inputs that its values come from.
	Parents() []string
	// FamilyOf is false for a node that has none, such as a computed one.
	FamilyOf(*model.Node) (lineage.Family, bool)
}

// parentFigure is a figure that is asked of one parent, by its name.
type parentFigure struct {
	Field
	of func(*stats.Lineage, int) float64
}

var parentFigures = []parentFigure{
	{Field{
		Name: "share", Unit: metric.Ratio,
		Explanation: `A parent's weight in the mixture that is nearest to the result, as in morph.share("base"). They sum to 1.`,
	}, (*stats.Lineage).Share},
	{Field{
		Name: "distance", Unit: metric.Relative,
		Explanation: `The distance from a parent to the result ÷ the first parent's norm, as in morph.distance("base").`,
	}, (*stats.Lineage).Distance},
}

var lineageMeasurement = &measurement{name: "lineage", within: func(from Source) *measurement {
	family := func(node *model.Node) lineage.Family {
		found, _ := from.Morph.FamilyOf(node)
		return found
	}
	return &measurement{
		name:    "lineage",
		applies: func(node *model.Node) bool { return family(node).Result != nil },
		work:    func(node *model.Node) float64 { return family(node).Work() },
		// A parent of weight 0 is not read for the result.
		alsoReads: func(node *model.Node) (parents []*model.Node) {
			for _, values := range family(node).Parents {
				parents = append(parents, &model.Node{Kind: model.KindPlane, Path: node.Path, Values: &model.Values{Tensor: values}})
			}
			return parents
		},
		recall: func(env *analysis.Env, node *model.Node) figures {
			if sums, found := lineage.Recall(env, family(node)); found {
				return figuresOfDescent(from.Morph.Parents(), family(node), sums)
			}
			return nil
		},
		take: func(ctx context.Context, env *analysis.Env, node *model.Node) (figures, error) {
			sums, err := lineage.Measure(ctx, env, family(node), nil)
			if err != nil {
				return nil, err
			}
			return figuresOfDescent(from.Morph.Parents(), family(node), sums), nil
		},
	}
}}

// figuresOfDescent takes a metric's id, or the name of a parentFigure with a colon and the parent's.
func figuresOfDescent(parents []string, family lineage.Family, sums *stats.Descent) figures {
	whole := &stats.Lineage{Parents: len(parents)}
	whole.Add(family.Numbers, sums, 1)
	return func(id string) metric.Value {
		name, parent, _ := strings.Cut(id, ":")
		for _, figure := range parentFigures {
			if figure.Name == name {
				number := figure.of(whole, slices.Index(parents, parent))
				return metric.Value{Defined: !math.IsNaN(number), Number: number}
			}
		}
		declared, _ := metric.Find(id)
		return declared.Of(&metric.Subject{Lineage: whole})
	}
}

func morphFields() []Field {
	var list []Field
	for _, declared := range metric.OfMorphs() {
		list = append(list, Field{
			Name: strings.TrimPrefix(declared.ID, metric.MorphPrefix), Explanation: declared.Explanation,
			Unit: declared.Unit, Metric: declared.ID, measurement: lineageMeasurement, figure: declared.ID,
		})
	}
	for _, figure := range parentFigures {
		list = append(list, figure.Field)
	}
	for i := range list {
		list[i].Type, list[i].Cost = Number, metric.Analysis
	}
	return list
}

func (f *Field) isOfMorph() bool { return before(f.Name, '.') == morphNamespace }

// parentField is such as morph.share("base").
func (c *compiler) parentField(s *syntax) *expression {
	_, name, arguments := methodOf(s)
	general := findField(morphNamespace + "." + name)
	switch {
	case general == nil:
		panic(c.noSuchField(s.parts[0]))
	case !general.wantsArgument():
		return c.calledField(s)
	case len(arguments) != 1:
		panic(noArgument(s, general))
	}
	parent, field := c.known(arguments[0], Text).text, *general
	field.Name = fmt.Sprintf("%s(%q)", general.Name, parent)
	field.measurement, field.figure = lineageMeasurement, name+":"+parent
	c.sourceChecks = append(c.sourceChecks, func(from Source) {
		requireMorph(from, s.span)
		if parents := from.Morph.Parents(); !slices.Contains(parents, parent) {
			panic(mistake(arguments[0].span, "this morph has no parent %s", brief(parent)).cure("try %s", strings.Join(parents, ", ")))
		}
	})
	return c.mention(s, &field)
}

func requireMorph(from Source, span Span) {
	if from.Morph == nil {
		panic(mistake(span, "this is of a morph and its parents, and this model is no morph").cure("query a recipe.json"))
	}
}

func (c *compiler) conflicts(s *syntax) *selection {
	return c.derivedFrom(s, func(from Source, base *model.Node) *model.Node {
		requireMorph(from, s.span)
		family, found := from.Morph.FamilyOf(base)
		if !found {
			panic(mistake(s.span, "this is not one of the morph's own tensors").
				cure("take the conflicts first, as in %s[:8]", methods["conflicts"].example))
		}
		values, err := lineage.Conflicts(family)
		return computedNode(from.Graph, s, must(s.span, values, err), base)
	})
}
