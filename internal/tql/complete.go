package tql

import (
	"iter"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/analysis/units"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/whatif"
)

const mostCompletions = 60

// Completion is a word that could stand in place of Span.
type Completion struct {
	Text, Detail string
	Span         Span
}

var (
	wordBefore = regexp.MustCompile(`(\.?[\pL_][\pL\d_]*)*\.?$`)
	wordAfter  = regexp.MustCompile(`^[\pL\d_]*`)

	stageOffers = []Completion{
		{Text: "where", Detail: "Keeps the rows for which a condition holds."},
		{Text: "sort", Detail: "Orders the rows: sort tensor.absmax desc."},
		{Text: "top", Detail: "Keeps the first rows: top 10 by tensor.parameters."},
		{Text: "select", Detail: "Chooses the columns."},
		{Text: "group by", Detail: "Makes one row of those that share a key."},
	}
	operatorWords = strings.Fields("and or in like not is by as asc desc select")
)

// Complete lists what could stand at the cursor, which is a byte offset. The best come first.
func Complete(from Source, text string, cursor int) []Completion {
	if len(text) > LongestQuery {
		return nil
	}
	typed := text[:cursor]
	tokens := lex(typed)
	tokens = tokens[:len(tokens)-1]
	if len(tokens) > 0 {
		last := tokens[len(tokens)-1]
		if last.kind == brokenToken && last.span.To == cursor && (last.text[0] == '"' || last.text[0] == '\'') {
			return completeText(from, text, tokens)
		}
		typed = typed[last.span.To:]
		if last.kind == brokenToken || (last.kind == literalToken && typed == "") {
			return nil
		}
	}
	if strings.Contains(typed[strings.LastIndexByte(typed, '\n')+1:], "#") {
		return nil
	}
	word := wordBefore.FindString(text[:cursor])
	if strings.HasSuffix(text[:cursor-len(word)], ".") {
		word = strings.TrimPrefix(word, ".") // the second dot of a range
	}
	span := Span{cursor - len(word), cursor + len(wordAfter.FindString(text[cursor:]))}
	earlier := slices.DeleteFunc(tokens, func(t token) bool { return t.span.From >= span.From })
	if owner := before(word, '.'); strings.HasPrefix(word, ".") || owner == modelName {
		span.From += len(owner) + 1
		return best(slices.Values(memberOffers()), lastWord(word), span)
	}
	offers := wordOffers(from.Plugins, earlier)
	isPair, isRun := isComparison(from.Graph), hasCaptures(from.Graph)
	offers = slices.DeleteFunc(slices.Clone(offers), func(offer Completion) bool {
		field := findField(offer.Text)
		return field != nil && (field.OfPair && !isPair || field.OfRun && !isRun)
	})
	return best(slices.Values(offers), word, span)
}

func wordOffers(plugins Plugins, earlier []token) []Completion {
	if len(earlier) == 0 {
		return slices.Concat(operandOffers(plugins, earlier), stageOffers)
	}
	last := earlier[len(earlier)-1]
	switch {
	case last.text == "|":
		return stageOffers
	case last.text == "group":
		return []Completion{{Text: "by"}}
	case last.text == "is":
		return []Completion{{Text: "null"}, {Text: "not null"}}
	case last.text == "as":
		return nil
	case last.text == ")" || last.text == "]" || (last.kind != signToken && !slices.Contains(keywords, last.text)):
		offers := make([]Completion, len(operatorWords))
		for i, word := range operatorWords {
			offers[i].Text = word
		}
		return offers
	}
	return operandOffers(plugins, earlier)
}

func operandOffers(plugins Plugins, earlier []token) []Completion {
	var offers []Completion
	for i, one := range earlier {
		if one.text == "as" && i+1 < len(earlier) {
			offers = append(offers, Completion{Text: earlier[i+1].text, Detail: "A column of this query."})
		}
	}
	if len(earlier) > 0 && earlier[0].text == modelName {
		offers = append(offers, Completion{Text: valueName, Detail: "One value of a tensor."})
	}
	for _, field := range fields {
		offer := Completion{Text: field.Name, Detail: field.Explanation}
		if field.wantsArgument() {
			offer.Text += "("
		}
		offers = append(offers, offer)
	}
	offers = append(offers, pluginOffers(plugins)...)
	offers = append(offers, Completion{Text: modelName, Detail: `All the tensors. model["layer.3"] is some of them.`})
	for _, name := range slices.Sorted(maps.Keys(aggregates)) {
		offers = append(offers, Completion{Text: name + "(", Detail: aggregates[name].explanation})
	}
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		offers = append(offers, Completion{Text: name + "(", Detail: functions[name].explanation})
	}
	return append(offers, Completion{Text: "not"})
}

func memberOffers() []Completion {
	var offers []Completion
	for _, name := range slices.Sorted(maps.Keys(methods)) {
		offers = append(offers, Completion{Text: name + "(", Detail: methods[name].explanation})
	}
	offers = append(offers, Completion{Text: "T", Detail: "The transpose."})
	for _, name := range namesIn(ownNamespace) {
		offers = append(offers, Completion{Text: lastWord(name), Detail: findField(name).Explanation})
	}
	return offers
}

// best keeps the offers that begin with what is typed, or whose last word does. Failing those, any that hold it.
func best(offers iter.Seq[Completion], typed string, span Span) []Completion {
	typed = strings.ToLower(typed)
	var beginning, ending, holding []Completion
	keep := func(list *[]Completion, offer Completion) {
		if offer.Span = span; len(*list) < mostCompletions && !slices.Contains(*list, offer) {
			*list = append(*list, offer)
		}
	}
	for offer := range offers {
		switch lower := strings.ToLower(offer.Text); {
		case !strings.Contains(lower, typed):
		case strings.HasPrefix(lower, typed):
			keep(&beginning, offer)
		case strings.HasPrefix(lastWord(lower), typed):
			keep(&ending, offer)
		default:
			keep(&holding, offer)
		}
		if len(beginning) == mostCompletions {
			break
		}
	}
	found := slices.Concat(beginning, ending)
	if len(found) == 0 {
		found = holding
	}
	return found[:min(len(found), mostCompletions)]
}

// completeText offers the model's own names inside quotes. The last token is the text that is still open.
func completeText(from Source, text string, tokens []token) []Completion {
	open, earlier := tokens[len(tokens)-1], tokens[:len(tokens)-1]
	quote := open.text[:1]
	span := Span{open.span.From + 1, open.span.To}
	closing := quote
	if end := strings.IndexAny(text[span.To:], quote+" \n"); end >= 0 && text[span.To+end] == quote[0] {
		span.To, closing = span.To+end, ""
	}
	typed := open.text[1:]
	offers := referenceOffers(from.Graph, typed)
	if count := len(earlier); count < 2 || (earlier[count-2].text != modelName && earlier[count-1].text != "(") {
		offers = fieldValues(from.Graph, lastField(earlier))
	}
	if known := argumentOffers(from.Plugins, earlier); known != nil {
		offers = slices.Values(known)
	}
	found := best(offers, typed, span)
	for i := range found {
		quoted := strconv.Quote(found[i].Text)
		found[i].Text = strings.ReplaceAll(quoted[1:len(quoted)-1], "'", `\x27`) + closing
	}
	return found
}

// argumentOffers lists the texts that the call under way takes, or is nil if it takes names or there is none.
func argumentOffers(plugins Plugins, earlier []token) (offers []Completion) {
	endsIn := func(texts ...string) bool {
		last := earlier[max(0, len(earlier)-len(texts)):]
		return slices.EqualFunc(last, texts, func(one token, text string) bool { return text == "" || one.text == text })
	}
	switch {
	case endsIn("quantize", "("), endsIn(whatIfNamespace, ".", "", "("):
		for _, scheme := range whatif.Schemes() {
			offers = append(offers, Completion{Text: scheme.Name, Detail: scheme.Label + ", " + scheme.Grain})
		}
	case endsIn("shade", "(") && plugins != nil:
		offers = []Completion{}
		for _, shading := range plugins.Shadings() {
			offers = append(offers, Completion{Text: shading.ID, Detail: shading.Explanation})
		}
	case endsIn("similarity", "("):
		for _, kind := range units.Kinds {
			offers = append(offers, Completion{Text: string(kind)})
		}
	case endsIn("similarity", "(", "", ","):
		offers = []Completion{{Text: units.ByWeights}, {Text: units.BySubspaces}}
	}
	return offers
}

// referenceOffers lists paths, or stored names where only those fit. Upper levels come first.
func referenceOffers(graph *model.Graph, typed string) iter.Seq[Completion] {
	return func(yield func(Completion) bool) {
		for level := graph.Root.Children; len(level) > 0; {
			var below []*model.Node
			for _, node := range level {
				offer := Completion{Text: node.Path, Detail: node.Role}
				if !strings.HasPrefix(node.Path, typed) && strings.Contains(node.Name, typed) {
					offer.Text = node.Name
				} else if strings.HasPrefix(typed, "/") {
					offer.Text = node.Address
				}
				if below = append(below, node.Children...); !yield(offer) {
					return
				}
			}
			level = below
		}
	}
}

// lastField is the field that was named last, or nil.
func lastField(tokens []token) *Field {
	for i, one := range slices.Backward(tokens) {
		if one.kind != wordToken || slices.Contains(keywords, one.text) {
			continue
		}
		if i >= 2 && tokens[i-1].text == "." {
			return findField(tokens[i-2].text + "." + one.text)
		}
		return findField(ownNamespace + "." + one.text)
	}
	return nil
}

// fieldValues lists the texts that a field has in this model, some many times.
func fieldValues(graph *model.Graph, field *Field) iter.Seq[Completion] {
	return func(yield func(Completion) bool) {
		switch {
		case field == nil:
		case field.OfPair:
			for _, choice := range field.Choices {
				if !yield(Completion{Text: choice}) {
					return
				}
			}
		case field.Type == Text && field.Cost == metric.Header:
			var f frame
			for _, node := range graph.Tensors() {
				if text := f.field(field, node).text; text != "" && !yield(Completion{Text: text}) {
					return
				}
			}
		}
	}
}
