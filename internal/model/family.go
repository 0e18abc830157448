package model

// Family is a plugin's account of how one model names and lays out its tensors, in the terms of the built-in tables.
// It travels with an Inventory, so that every graph of the model agrees and the plugin is asked only once.
type Family struct {
	Name string
	// Plugin is the name of the plugin that gave it, and Rivals those of others that claimed the model too.
	Plugin string
	Rivals []string
	// Names maps the start of a stored name to an address, and any options.
	Names map[string]string
	// Tied lists groups of names that mean the same weights.
	Tied [][]string

	// A count that is 0 is left to the config and the shapes.
	Heads, KVHeads, HeadSize int64
	Experts, ExpertsPerToken int64
}
