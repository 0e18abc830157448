package child

// StartSharing is Start with a shared memory of some size.
var StartSharing = start

// ProcessID is the child's.
func (c *Client) ProcessID() int { return c.process.command.Process.Pid }

// RoundingRecord is the body of a call to round.
type RoundingRecord = rounding
