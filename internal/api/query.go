package api

// Span is a stretch of a query's text, in UTF-16 code units as JavaScript counts them.
type Span struct {
	From int `json:"from"`
	To   int `json:"to"`
}

// QueryProblem is what is wrong with a query, and where.
type QueryProblem struct {
	Problem Problem `json:"problem"`
	Span    Span    `json:"span"`
}

// Notation is a query typeset, as a tree of MathML Core elements. A leaf has Text, and any other has Children.
type Notation struct {
	Tag      string     `json:"tag" tstype:"'mrow' | 'mi' | 'mn' | 'mo' | 'mtext' | 'mspace' | 'mfrac' | 'msub' | 'msup' | 'msqrt'"`
	Text     string     `json:"text"`
	Children []Notation `json:"children"`
}

// QueryCheck is what can be said of a query without running it. It has a Problem, or else the rest.
type QueryCheck struct {
	Problem  *QueryProblem `json:"problem,omitempty"`
	Notation *Notation     `json:"notation,omitempty"`
	// IsFilter says that the query yields a set of the model's tensors, so that it can narrow the views.
	IsFilter bool `json:"isFilter"`
}

// Completion is a word that could stand at the cursor, in place of Span.
type Completion struct {
	Text   string `json:"text"`
	Span   Span   `json:"span"`
	Detail string `json:"detail"`
}

// QueryRequest asks for one page of a query's result.
type QueryRequest struct {
	Text string `json:"text"`
	// Confirmed says that the user has seen the Cost, and goes on.
	Confirmed bool `json:"confirmed"`
	// Sort is the id of a column that reorders the whole result, or empty.
	Sort       string `json:"sort"`
	Descending bool   `json:"descending"`
	Offset     int    `json:"offset"`
	Limit      int    `json:"limit"`
	// Plain asks for every digit of each number, without separators or units.
	Plain bool `json:"plain,omitempty"`
	// Saved says that the project keeps this query, which then gives way to explicit analysis.
	Saved bool `json:"saved,omitempty"`
}

// QueryResult has a Problem, or a Cost that must be confirmed first, or else a table.
type QueryResult struct {
	Problem *QueryProblem `json:"problem,omitempty"`
	// Cost says what would be downloaded or computed: "This needs a download of 523 MiB."
	Cost    string        `json:"cost"`
	Columns []QueryColumn `json:"columns"`
	Rows    []QueryRow    `json:"rows"`
	Total   int           `json:"total"`
	// Tensor is set when the result is one tensor. It is a reference that opens in the views like any node's.
	Tensor string `json:"tensor"`
	// Notes say what the result leaves out.
	Notes []string `json:"notes"`
}

// QueryColumn is a column of a result.
type QueryColumn struct {
	ID      string `json:"id"`
	Numeric bool   `json:"numeric"`
	// Metric is the id of the figure that the column shows, or empty.
	Metric string `json:"metric"`
}

// QueryRow is a row of a result.
type QueryRow struct {
	// Reference is the node or the value that the row selects, or empty.
	Reference string   `json:"reference"`
	Cells     []string `json:"cells"`
}

// FilterState is how a filter stands to a model. A filter never downloads, and judges only what is indexed so far.
type FilterState struct {
	Problem *QueryProblem `json:"problem,omitempty"`
	Matches int           `json:"matches"`
	// Undecided counts the tensors that are left out because their figures are not known yet.
	Undecided int `json:"undecided"`
	// Holds says whether the node that was asked about is a match, holds one or is part of one.
	Holds bool `json:"holds"`
}

// Translation is a question in English, as TQL.
type Translation struct {
	// Query is empty if the question was not understood.
	Query string `json:"query"`
	// Remark says how the question was read, or which words were not understood and what can be asked.
	Remark string `json:"remark"`
	// Endpoint is the host that was asked, or empty if the answer is the built-in one.
	Endpoint string `json:"endpoint"`
	// Offered is the host of a configured endpoint that has not been asked, or empty.
	Offered string `json:"offered"`
}
