package api

// Plugin is an installed one. `tmorph plugin list --json` offers these keys to programs, so they stay.
type Plugin struct {
	Name    string   `json:"name"`
	Version string   `json:"version"`
	About   string   `json:"about"`
	Traits  []string `json:"traits"`
	// Figures are the ids of its metrics and shadings, as queries and JSON spell them.
	Figures []string `json:"figures"`
	// One that is not Sandboxed is a native program, and has a Signer.
	Sandboxed bool    `json:"sandboxed"`
	Signer    *string `json:"signer" tstype:"string | null"`
	Hash      string  `json:"sha256"`
	// Problem says why it is stopped.
	Problem *Problem `json:"problem,omitempty"`
}
