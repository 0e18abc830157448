package child

import (
	"context"
	"sync"

	"tensormorph/internal/compute/accelerator"
)

// Governor watches over a child of somebody else's making.
type Governor struct {
	// Permit is asked before each call. Its error ends the child.
	Permit func() error
	// Failed is told if the child crashes, hangs or breaks the protocol.
	Failed func(why error)
	// Ended is called once, when the child is gone for any reason.
	Ended func()
}

// Govern replaces what the child has declared, and must come before the client is shared.
func (c *Client) Govern(description accelerator.Description, governor Governor) {
	governor.Ended = sync.OnceFunc(governor.Ended)
	c.description, c.governor = description, governor
	context.AfterFunc(c.process.life, governor.Ended)
}
