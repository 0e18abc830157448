package morph

import (
	"maps"
	"math"
	"slices"

	"tensormorph/internal/fault"
	"tensormorph/internal/morph/ops"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/morph/scope"
)

func checkParams(operation *ops.Operation, node recipe.Node) error {
	if err := checkGiven(operation, node.Params, false); err != nil {
		return err
	}
	for _, operand := range node.Of {
		if err := checkGiven(operation, operand.Params, true); err != nil {
			return within("operand "+operand.From, err)
		}
	}
	for _, declared := range operation.Params {
		if !declared.Required || node.Params[declared.Name] != nil {
			continue
		}
		if !declared.PerOperand {
			return fault.New("", "%s needs the parameter %s", node.Op, declared.Name).WithCure("give it a value")
		}
		for _, operand := range node.Of {
			if operand.Params[declared.Name] == nil {
				return fault.New("", "%s needs the parameter %s for %q", node.Op, declared.Name, operand.From).
					WithCure("give it to each operand, or once to the node")
			}
		}
	}
	return nil
}

func checkGiven(operation *ops.Operation, given map[string]recipe.Param, ofOperand bool) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		at := slices.IndexFunc(operation.Params, func(declared ops.Param) bool { return declared.Name == name })
		if at < 0 {
			return unknownParam(operation, name)
		}
		if ofOperand && !operation.Params[at].PerOperand {
			return fault.New("", "%s is one for all the operands of %s", name, operation.ID).WithCure("give it to the node")
		}
		for _, rule := range given[name] {
			if err := checkValue(operation.Params[at], rule.Value); err != nil {
				return err
			}
			if rule.Where == "" {
				continue
			}
			if err := scope.Check(rule.Where); err != nil {
				return within("a rule of "+name, err)
			}
		}
	}
	return nil
}

func unknownParam(operation *ops.Operation, name string) error {
	problem := fault.New("", "%s has no parameter %q", operation.ID, name)
	if len(operation.Params) == 0 {
		return problem.WithCure("remove it")
	}
	var names []string
	for _, declared := range operation.Params {
		names = append(names, declared.Name)
	}
	return problem.WithCure("%s", recipe.Suggest(name, names))
}

func checkValue(declared ops.Param, value recipe.Value) error {
	name, isText := declared.Name, len(value.Numbers) == 0
	switch {
	case declared.Kind == ops.Text && !isText:
		return fault.New("", "%s is a text", name).WithCure("put it in quotes")
	case declared.Kind == ops.Text:
		if len(declared.Choices) > 0 && !slices.Contains(declared.Choices, value.Text) {
			return fault.New("", "%s cannot be %q", name, value.Text).WithCure("%s", recipe.Suggest(value.Text, declared.Choices))
		}
		return nil
	case declared.Kind == ops.Truth:
		if len(value.Numbers) != 1 || value.Numbers[0] != 0 && value.Numbers[0] != 1 {
			return fault.New("", "%s is a switch", name).WithCure("write true or false")
		}
		return nil
	case isText || value.IsTruth:
		return fault.New("", "%s is a number", name).WithCure("write one, or a list of them for a gradient over the layers")
	}
	for _, number := range value.Numbers {
		if err := checkNumber(declared, number); err != nil {
			return err
		}
	}
	return nil
}

func checkNumber(declared ops.Param, number float64) error {
	problem := fault.New("", "%s cannot be %v", declared.Name, number)
	limits := declared.Limits
	switch {
	case math.IsNaN(number) || math.Abs(number) > math.MaxFloat32:
		return problem.WithCure("use a number that float32 holds")
	case declared.Kind == ops.Whole && number != math.Round(number):
		return problem.WithCure("use a whole number")
	case limits == nil || limits[0] <= number && number <= limits[1]:
		return nil
	case limits[1] >= math.MaxFloat32:
		return problem.WithCure("use a number from %v up", limits[0])
	}
	return problem.WithCure("use a number from %v to %v", limits[0], limits[1])
}
