package plugin

// SandboxCommand is the hidden first argument that makes the program a sandbox.
const SandboxCommand = "plugin-sandbox"

// ServeSandbox is the main function of a sandbox.
func ServeSandbox() int { return 2 }

func sandboxed(module []byte, _ Options) Source { return Source{Hash: hashOf(module)} }
