package api

// MorphOperation is a row of the table of operations.
type MorphOperation struct {
	ID      string `json:"id"`
	Title   string `json:"title"`
	Group   string `json:"group"`
	Summary string `json:"summary"`
	Base    string `json:"base" tstype:"'' | 'optional' | 'required'"`
	// Least and Most count the operands, without the base. Most is 0 for any number.
	Least  int          `json:"least"`
	Most   int          `json:"most"`
	Params []MorphParam `json:"params"`
	Random bool         `json:"random"`
}

// MorphParam declares a parameter of an operation.
type MorphParam struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	// Kind is empty for a number.
	Kind       string  `json:"kind" tstype:"'' | 'whole' | 'truth' | 'text'"`
	PerOperand bool    `json:"perOperand"`
	Required   bool    `json:"required"`
	Default    float64 `json:"default"`
	// From and To are a slider's ends.
	From    float64  `json:"from"`
	To      float64  `json:"to"`
	Choices []string `json:"choices"`
}

// MorphEdit asks for a recipe to be opened as a model, with no file.
type MorphEdit struct {
	// Recipe is the text of a recipe.json, or of a mergekit YAML file.
	Recipe string `json:"recipe"`
	// File is where it came from and would be saved, or empty.
	File string `json:"file"`
	// Replaces is the id of the morph that it is an edit of, or empty.
	Replaces string `json:"replaces"`
}

// MorphOutcome has either the model and its state, or the problem.
type MorphOutcome struct {
	Model   *Model        `json:"model,omitempty"`
	State   *MorphState   `json:"state,omitempty"`
	Problem *MorphProblem `json:"problem,omitempty"`
}

// MorphProblem is a problem with the node or input that it lies in.
type MorphProblem struct {
	// Node is empty if it is the whole recipe's.
	Node    string  `json:"node"`
	Problem Problem `json:"problem"`
}

// MorphState describes an open morph.
type MorphState struct {
	// Recipe is the text of its recipe.json, with absolute paths, and with every operand as an object.
	Recipe string `json:"recipe"`
	// File is the recipe.json that Save would write, or empty. Saved says that it holds this recipe.
	File    string         `json:"file"`
	Saved   bool           `json:"saved"`
	Inputs  []MorphInput   `json:"inputs"`
	Notices []MorphProblem `json:"notices"`
	// Tensors, Bytes and Shards are of the checkpoint that would be written, and Download what must be fetched first.
	Tensors  int   `json:"tensors"`
	Bytes    int64 `json:"bytes"`
	Shards   int   `json:"shards"`
	Download int64 `json:"download"`
	// Folder is a free name to write it to.
	Folder string `json:"folder"`
}

// MorphInput is an open input.
type MorphInput struct {
	Name  string `json:"name"`
	Label string `json:"label"`
	// Detail is its size and types in a few words.
	Detail string `json:"detail"`
	Layers int64  `json:"layers"`
	// Pin is unchecked while telling would take hashing the files.
	Pin string `json:"pin" tstype:"'none' | 'unchecked' | 'holds' | 'changed'"`
}

// MorphStep is what one node does to one tensor. It is offered JSON too.
type MorphStep struct {
	Node string `json:"node"`
	Op   string `json:"op"`
	// Scope is "whole" or "part", or else says why the tensor passes through.
	Scope    string             `json:"scope"`
	Params   map[string]any     `json:"params" tstype:"Record<string, number | boolean | string>"`
	Operands []MorphStepOperand `json:"operands"`
}

// MorphStepOperand is an operand's parameters for one tensor.
type MorphStepOperand struct {
	From   string         `json:"from"`
	Params map[string]any `json:"params" tstype:"Record<string, number | boolean | string>"`
}

// MorphWrite asks for a morph to be materialised.
type MorphWrite struct {
	Folder string `json:"folder"`
	// Replace allows a checkpoint that is there to be replaced.
	Replace bool `json:"replace"`
	// Repin accepts inputs that have changed under their pins.
	Repin bool `json:"repin"`
}

// MorphWritten is the outcome of materialising.
type MorphWritten struct {
	Folder  string    `json:"folder"`
	Files   []string  `json:"files"`
	Bytes   int64     `json:"bytes"`
	Seconds float64   `json:"seconds"`
	Notices []Problem `json:"notices"`
}
