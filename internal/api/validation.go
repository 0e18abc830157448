package api

// Validation is the findings on a model so far. Its counts include the findings that summaries stand for.
type Validation struct {
	Findings []Finding `json:"findings"`
	Errors   int       `json:"errors"`
	Warnings int       `json:"warnings"`
	Infos    int       `json:"infos"`
	// Checked counts the tensors whose values are checked, of all the Tensors.
	Checked int `json:"checked"`
	Tensors int `json:"tensors"`
	// Steps counts those of a run that are checked.
	Steps int `json:"steps,omitempty"`
	// RulesFile is the file of the user's rules, or empty. It has so many Rules, or else a RulesProblem.
	RulesFile    string   `json:"rulesFile"`
	Rules        int      `json:"rules"`
	RulesProblem *Problem `json:"rulesProblem,omitempty"`
}

// Finding is something wrong with a model. Its problem's subject is the file or the place at fault.
type Finding struct {
	Severity string  `json:"severity" tstype:"'error' | 'warning' | 'info'"`
	Code     string  `json:"code"`
	Problem  Problem `json:"problem"`
	// Address is the node at fault, and Reference the same with coordinates. Both may be empty.
	Address   string `json:"address"`
	Reference string `json:"reference"`
	// Step is the one of a run in which they lie.
	Step *int64 `json:"step,omitempty"`
}
