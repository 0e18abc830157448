package plugin

import "os/exec"

// Program is a native plugin's executable, for a trait that has a protocol of its own.
type Program interface {
	// Run verifies the program, and has start run it with some arguments. end must be called once, and kills what is
	// left of it. If this process ends first, so does the program.
	Run(start func(*exec.Cmd) error, args ...string) (end func(), err error)
	// Permit is nil while its signer is trusted. It is asked before each call.
	Permit() error
}

// StopFor is Stop for a reason that may have a cure of its own.
func (p *Plugin) StopFor(reason error) error { return p.stop(reason) }

// Vet is Problem for a caller that may answer from a cache, and so never start the plugin. The first time, it stops
// a native plugin that could no longer start, so that a revoked signer's results are not shown.
func (p *Plugin) Vet() error {
	p.vetting.Do(p.stopIfRevoked)
	return p.Problem()
}

func (p *Plugin) stopIfRevoked() {
	if p.Program == nil || !p.Native || p.Problem() != nil {
		return
	}
	program, err := p.Program()
	if err == nil {
		err = program.Permit()
	}
	if err != nil {
		_ = p.stop(err) // it is the plugin's Problem
	}
}
