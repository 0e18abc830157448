package metric

// MorphPrefix begins the id of each figure of a morph, which is also its name in TQL.
const MorphPrefix = "morph."

var morphTable = ofMorph([]Metric{
	{
		ID: "morph.position", Label: "Position", Unit: Ratio, Companion: "morph.offset",
		Explanation: "Where the result lies along the line through its two parents: 0 at the first, and 1 at the second.",
		of:          func(s *Subject) Value { return number(s.Lineage.Position()) },
		applies:     func(s *Subject) bool { return s.Lineage.Parents == 2 },
	},
	{
		ID: "morph.offset", Label: "Left over", Unit: Relative, Companion: "morph.spread",
		Explanation: "The distance from the result to the nearest mixture of its parents ÷ the distance between them. " +
			"For two parents, it is how far the result lies off their line.",
		of: func(s *Subject) Value { return number(s.Lineage.Offset()) },
	},
	{
		ID: "morph.spread", Label: "Parents apart", Unit: Relative, Companion: "morph.moved",
		Explanation: "The distance between the parents ÷ the first one's norm. For three or more, the RMS over all pairs.",
		of:          func(s *Subject) Value { return number(s.Lineage.Spread()) },
	},
	{
		ID: "morph.moved", Label: "Moved", Unit: Relative, Companion: "morph.spread",
		Explanation: "The distance from the first parent to the result ÷ that parent's norm.",
		of:          func(s *Subject) Value { return number(s.Lineage.Moved()) },
	},
	{
		ID: "morph.conflict", Label: "Sign conflict", Unit: Share, Companion: "morph.conflict_mass",
		Explanation: "The share of values that are positive in one parent and negative in another. With a base and two or " +
			"more other parents these are the task vectors' signs, and otherwise the weights' own.",
		of: func(s *Subject) Value { return number(s.Lineage.Conflict()) },
	},
	{
		ID: "morph.conflict_mass", Label: "Mass in conflict", Unit: Share, Companion: "morph.conflict",
		Explanation: "The share of the parents' absolute differences from the first that lies where their signs conflict.",
		of:          func(s *Subject) Value { return number(s.Lineage.ConflictMass()) },
	},
})

func ofMorph(rows []Metric) []Metric {
	for i := range rows {
		rows[i].OfMorph, rows[i].Group, rows[i].Cost, rows[i].partial = true, "Among its parents", Analysis, About
	}
	return rows
}
