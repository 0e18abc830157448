package validate

// Rule is a check of the user's own: every row of its query is a finding.
type Rule struct {
	Severity Severity
	Code     string
	Message  string

	heading spot
	text    string // the lines after the heading
}

func (r *Rule) compile() error { return nil }
