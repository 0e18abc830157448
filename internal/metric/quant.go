package metric

// QuantPrefix begins the id of each figure of a quantised pair, which is also its name in TQL.
const QuantPrefix = "quant."

var quantTable = ofQuantised([]Metric{
	{
		ID: "quant.bits_per_weight", Label: "Bits paid", Unit: Bits, Companion: "quant.relf",
		Explanation: "The bits that the quantised side stores for each quantised weight, scales and zero points included.",
		of:          func(s *Subject) Value { return number(s.Quant.BitsPerWeight()) },
	},
	{
		ID: "quant.relf", Label: "Quantisation error", Unit: Relative, Companion: "quant.collapsed",
		Explanation: "‖Q − W‖ ÷ ‖W‖ of the quantised values Q and the original W, once any channel scales are taken out of Q.",
		of:          func(s *Subject) Value { return number(s.Quant.RelF()) },
	},
	{
		ID: "quant.collapsed", Label: "Collapsed to zero", Unit: Share, Companion: "quant.relf",
		Explanation: "The share of weights that became exactly 0 and were not. Near 100%, a few outliers have set the scale.",
		of:          func(s *Subject) Value { return shareOf(s.Quant.Collapsed, s.Quant.Finite) },
	},
	{
		ID: "quant.saturation", Label: "Saturation", Unit: Share, Companion: "quant.collapsed",
		Explanation: "The share of weights that were clipped: they lie more than half a step beyond their group's outermost level.",
		of:          func(s *Subject) Value { return shareOf(s.Quant.Clipped, s.Quant.Limited) },
	},
	{
		ID: "quant.max_group_relf", Label: "Worst group", Unit: Relative, Companion: "quant.relf", partial: AtLeast,
		Explanation: "The largest relative error of any group of weights that share a scale. It is 100% for a group that was erased.",
		of:          worstGroup,
	},
	{
		ID: "quant.scaled", Label: "With channel scales", Unit: Share, Companion: "quant.stored_relf",
		Explanation: "The share of weights in matrices whose rows or columns were scaled before quantising, as AWQ does.",
		of:          func(s *Subject) Value { return shareOf(s.Quant.Scaled, s.Quant.Values) },
	},
	{
		ID: "quant.stored_relf", Label: "Error as stored", Unit: Relative, Companion: "quant.relf",
		Explanation: "The quantisation error before channel scales are taken out. Neighbouring tensors make up for the excess.",
		of:          func(s *Subject) Value { return number(s.Quant.StoredRelF()) },
	},
})

func ofQuantised(rows []Metric) []Metric {
	for i := range rows {
		rows[i].OfQuantised, rows[i].Group = true, "Quantisation"
	}
	return ofPairs(rows)
}

func shareOf(part, whole int64) Value { return number(float64(part) / float64(whole)) }

func worstGroup(s *Subject) Value {
	if s.Quant.Groups == 0 {
		return Value{}
	}
	return number(s.Quant.WorstGroup)
}
