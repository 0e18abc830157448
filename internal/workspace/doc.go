// Package workspace is the one service behind the command line and the server: open models, and the work on them.
//
// A [Workspace] owns the scheduler, the caches and the clients. [Workspace.Open] turns a reference into a [Model], and
// nearly every command or route is then one method of that. A comparison, a morph and a step of a run are Models too.
// The methods find nodes, state costs, fetch what is remote and word the results. The arithmetic is in the packages below.
//
// Start with workspace.go, open.go and model.go. The other files are grouped by the first word of their names, and one
// that ends in _report.go makes what a command prints.
//
// Keeping models open:
//
//	settings     where things are kept, and the budgets
//	lending      a model lives until the last request that uses it ends
//	readonly     what a server that a team shares may open and download
//	start        the demos and the recent models
//	project      the Desk: the open .tmproj, and its links to models
//	history      pins, revisions, and sources that have moved on
//	plugin       the installed plugins, and their figures, adapters and probes
//	performance  jobs, memory and backends, as the Performance view shows them
//
// Getting values and figures:
//
//	indexing     recalling and building the tile index
//	knowledge    what is known so far of each node
//	fetch        downloading remote values, to keep or in passing
//	sample       figures from a part of a tensor
//	portable     figures that travel: a cluster's parts, and published indexes
//
// Finding and describing nodes:
//
//	tree, operand    a reference or a glob as nodes, and their rows and details
//	inventory, info  a whole model, for the workbench and for commands
//	figures          the figures of a node, and tables of them
//	query, filter    TQL, and the nodes that a condition holds
//	set              selections of many nodes
//	validation       the findings of package validate
//
// Showing values:
//
//	patch, volume, thumbnail  blocks of a heatmap, in two dimensions or more
//	scalar, region, tokens    one value, a box of them, and the tokens along an axis
//	distribution, plot        histograms, signals, and profiles over layers
//	scene                     the layouts of the 3D views
//	picture, export           files of pictures and of values
//
// Analyses, whose cost is stated first:
//
//	analysis          passes and jobs; spectra, components and similarity
//	galaxy            the experts of a mixture
//	matmul            the products that a node takes part in
//	whatif, outliers  quantisation in memory, and the channels that spoil it
//
// Models that are made of others:
//
//	pair   A..B: its figures, its verdicts and its report
//	morph  a recipe: its inputs, drafts and pins, and writing it
//	run    a step of a trace: its captures, and their links to weights
package workspace
