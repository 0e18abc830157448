package workspace

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/analysis/products"
	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/lazy"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tql"
)

// Products lists the matrix products of an expression, or those that a node's projections take part in. It downloads
// and computes nothing unless the request is confirmed.
func (m *Model) Products(ctx context.Context, node *model.Node, request api.ProductsRequest) (api.Products, error) {
	shown := api.Products{Grouping: products.Own, Groupings: []string{products.Own}, Inputs: []string{}}
	listing, err := m.productsInExpression(node)
	if err == nil && len(listing.Products) == 0 && !strings.HasPrefix(node.Address, tql.ReferencePrefix) {
		shown.Groupings = products.Groupings(m.Graph, node)
		if slices.Contains(shown.Groupings, request.Grouping) {
			shown.Grouping = request.Grouping
		}
		listing = m.productsOfProjections(ctx, node, shown.Grouping, request)
	}
	if err != nil {
		return shown, err
	}
	shown.Products, shown.Notes = listing.Products, listing.Notes
	if listing.Input != nil {
		shown.Inputs = m.namesOfRows(ctx, listing.Input)
	}
	if _, texts := m.sequenceOf(request.Batch); listing.IsCaptured {
		shown.Captured, shown.Inputs = true, texts
	}
	shown.Pending, err = m.readyPlanes(ctx, listing, request.Confirmed)
	return shown, err
}

func (m *Model) productsOfProjections(ctx context.Context, node *model.Node, grouping string, request api.ProductsRequest) products.Listing {
	from := request.From
	sequence, _ := m.sequenceOf(request.Batch)
	first, found := m.rowCalled(ctx, products.InputOf(m.Graph, node, 0), from)
	listing := products.List(m.Graph, node, grouping, first, sequence)
	if !found && listing.Input != nil {
		listing.Notes = slices.Insert(listing.Notes, 0, "No row is called "+strconv.Quote(from)+", so these are the usual ones.")
	}
	return listing
}

// rowCalled reads a row's number or a token's text. The row is negative if none is named, or none is found.
func (m *Model) rowCalled(ctx context.Context, input *products.Input, name string) (row int64, found bool) {
	if name == "" || input == nil {
		return -1, true
	}
	if number, err := strconv.ParseInt(strings.TrimSpace(name), 10, 64); err == nil && number >= 0 {
		return number, true
	}
	if matches, _ := m.SearchTokens(ctx, input.Embedding, name); len(matches.Tokens) > 0 {
		return matches.Tokens[0].ID, true
	}
	return -1, false
}

func (m *Model) namesOfRows(ctx context.Context, input *products.Input) []string {
	names := make([]string, input.Count)
	for i := range input.Count {
		names[i] = strconv.FormatInt(input.First+i, 10)
	}
	listed, _ := m.Tokens(ctx, input.Embedding, input.First, input.Count, 1) // without a tokenizer the numbers stay
	for _, token := range listed.Tokens {
		names[token.ID-input.First] = token.Text
	}
	return names
}

func (m *Model) productsInExpression(node *model.Node) (products.Listing, error) {
	listing := products.Listing{Products: []api.Product{}, Notes: []string{}, Reads: []string{node.Address}}
	written, err := tql.Multiplications(node.Address)
	if err != nil {
		return listing, err
	}
	for place, one := range written {
		product, err := m.productOf(one)
		if err != nil {
			return listing, err
		}
		for earlier, other := range written[:place] {
			if other.Result == one.Left.Reference || other.Result == one.Right.Reference {
				product.From = append(product.From, earlier)
				product.Step = max(product.Step, listing.Products[earlier].Step+1)
			}
		}
		if len(written) > 1 {
			product.Label = "product " + strconv.Itoa(place+1)
		}
		listing.Products = append(listing.Products, product)
	}
	if len(written) == 0 {
		return listing, nil
	}
	// The whole expression keeps the reference that it was selected by, so that a selected cell of it is marked.
	if last := &listing.Products[len(written)-1]; strings.TrimPrefix(last.Result.Reference, tql.ReferencePrefix) == node.Label {
		last.Result.Reference, last.Address = node.Address, node.Address
	} else {
		listing.Notes = append(listing.Notes, "The expression goes on after its last @. The 2D view shows its result.")
	}
	return listing, nil
}

func (m *Model) productOf(written tql.Multiplication) (api.Product, error) {
	left, err := m.Node(written.Left.Reference)
	if err != nil {
		return api.Product{}, err
	}
	right, err := m.Node(written.Right.Reference)
	if err != nil {
		return api.Product{}, err
	}
	// A vector's layout is a row. It is that on the left, and a column on the right.
	leftIsVector, rightIsVector := len(left.Tensor.Shape()) == 1, len(right.Tensor.Shape()) == 1
	product := api.Product{
		Address: written.Result, From: []int{},
		Left:   api.Plane{Label: "A", Reference: left.Address, Turned: written.Left.Transposed && !leftIsVector},
		Right:  api.Plane{Label: "B", Reference: right.Address, Turned: written.Right.Transposed || rightIsVector},
		Result: api.Plane{Label: "C", Reference: written.Result, Turned: rightIsVector},
	}
	product.Rows, product.Depth = extentsOf(left, product.Left.Turned)
	_, product.Cols = extentsOf(right, product.Right.Turned)
	if min(product.Rows.Length, product.Depth.Length, product.Cols.Length) == 0 {
		return product, fault.New(written.Result, "a side of this product has no values").WithCure("take a wider slice")
	}
	return product, nil
}

func extentsOf(node *model.Node, turned bool) (rows, cols api.Extent) {
	rows.Length, cols.Length = node.Layout.Rows, node.Layout.Cols
	if len(node.Axes) == 2 {
		rows.Meaning, cols.Meaning = node.Axes[0].Meaning, node.Axes[1].Meaning
	}
	if turned {
		return cols, rows
	}
	return rows, cols
}

// readyPlanes marks the planes that may be read, and states the cost of the others.
func (m *Model) readyPlanes(ctx context.Context, listing products.Listing, confirmed bool) (*api.Pending, error) {
	reads := make([]*model.Node, len(listing.Reads))
	for i, reference := range listing.Reads {
		var err error
		if reads[i], err = m.Node(reference); err != nil {
			return nil, err
		}
	}
	if confirmed {
		ctx, end := m.analysing(ctx, m.Graph.Root)
		defer end()
		if err := m.bring(ctx, readable(reads)); err != nil {
			return nil, err
		}
	}
	cost := tql.Cost{Download: RemoteBytes(reads)}
	var computed []*api.Plane
	for i := range listing.Products {
		product := &listing.Products[i]
		for _, plane := range []*api.Plane{&product.Left, &product.Right, &product.Result} {
			node, err := m.Node(plane.Reference)
			if err != nil {
				return nil, err
			}
			plane.Ready = requireValues(node) == nil
			if work := float64(lazy.Work(node.Tensor)) + tensor.PendingWork(node.Tensor); work > 0 {
				cost.Work, computed = cost.Work+work, append(computed, plane)
			}
		}
	}
	if confirmed || (cost.Download == 0 && !cost.ComputesMuch()) {
		return nil, nil
	}
	for _, plane := range computed {
		plane.Ready = plane.Ready && !cost.ComputesMuch()
	}
	return pendingOf(cost), nil
}

// Sum takes one value of a product apart.
func (m *Model) Sum(ctx context.Context, request api.SumRequest) (api.Sum, error) {
	left, err := m.matrixLine(ctx, request.Left, request.Row, request.Left.Turned)
	if err != nil {
		return api.Sum{}, err
	}
	right, err := m.matrixLine(ctx, request.Right, request.Col, !request.Right.Turned)
	if err != nil {
		return api.Sum{}, err
	}
	shown, err := products.TakeApart(schedule.WithPriority(ctx, schedule.Visible), m.workspace.scheduler, left, right)
	if err == nil && request.Captured != nil {
		shown.Captured, err = m.textOn(ctx, *request.Captured, request.Row, request.Col)
	}
	return shown, err
}

// textOn is one value of a plane, as it is stored.
func (m *Model) textOn(ctx context.Context, plane api.Plane, row, col int64) (string, error) {
	node, err := m.Node(plane.Reference)
	if err != nil {
		return "", err
	}
	if plane.Turned {
		row, col = col, row
	}
	scalar, err := m.Scalar(ctx, node, api.Cell{Matrix: plane.Matrix, Row: row, Col: col})
	return scalar.Text, err
}

func (m *Model) matrixLine(ctx context.Context, plane api.Plane, number int64, isColumn bool) (products.Line, error) {
	node, err := m.Node(plane.Reference)
	if err != nil {
		return products.Line{}, err
	}
	if err := m.ready(ctx, node); err != nil {
		return products.Line{}, err
	}
	first := api.Cell{Matrix: plane.Matrix, Row: number}
	if isColumn {
		first = api.Cell{Matrix: plane.Matrix, Col: number}
	}
	_, err = regionOf(node, first, 1, 1)
	return products.Line{Node: node, MatrixNumber: plane.Matrix, LineNumber: number, IsColumn: isColumn}, err
}
