package check

import (
	"context"
	"errors"
	"math"
	"reflect"

	"tensormorph/internal/fault"
	"tensormorph/internal/plugin"
)

const (
	// unknownMethod is one that no version of the ABI will have.
	unknownMethod plugin.Method = math.MaxInt32
	// largeRequest is more than a plugin is likely to have set aside beforehand.
	largeRequest = 4 << 20
)

// general gives the checks that do not depend on a trait.
func general(p *plugin.Plugin) []Check {
	return []Check{
		{"gives the same manifest every time", func(ctx context.Context) error { return repeatsManifest(ctx, p) }},
		{"declines a method that it does not know", func(ctx context.Context) error { return declines(ctx, p, 3) }},
		{"has room for a request of 4 MiB", func(ctx context.Context) error { return hasRoom(ctx, p) }},
	}
}

// repeatsManifest asks a fresh instance, and then the same one again.
func repeatsManifest(ctx context.Context, p *plugin.Plugin) error {
	session := p.Session()
	defer session.Close()
	for range 2 {
		if err := describesAlike(ctx, p, session); err != nil {
			return err
		}
	}
	return nil
}

func describesAlike(ctx context.Context, p *plugin.Plugin, session *plugin.Session) error {
	return session.Call(ctx, plugin.Describe, nil, func(reply []byte) error {
		const cure = "make the manifest a constant that no request overwrites, since it is kept from the day of `plugin add`"
		again, err := plugin.ParseManifest(reply)
		if err != nil {
			return fault.New("", "when it was asked again, %v", err).WithCure(cure)
		}
		if !reflect.DeepEqual(again, p.Manifest) {
			return fault.New("", "when it was asked again, its manifest was another").WithCure(cure)
		}
		return nil
	})
}

func hasRoom(ctx context.Context, p *plugin.Plugin) error {
	err := declines(ctx, p, largeRequest)
	if errors.Is(err, plugin.ErrStopped) {
		return fault.New("", "%s", fault.From(err).Cause).WithCure("make room for each request as it comes, not in a buffer of fixed size")
	}
	return err
}

// declines sends a request of a later ABI, which must leave the instance as it was.
func declines(ctx context.Context, p *plugin.Plugin, length int) error {
	session := p.Session()
	defer session.Close()
	err := session.Call(ctx, unknownMethod, plugin.Request{make([]byte, length)}, func([]byte) error { return nil })
	status := plugin.Done
	switch {
	case errors.Is(err, plugin.ErrNoMethod):
		return describesAlike(ctx, p, session)
	case errors.Is(err, plugin.ErrFailed):
		status = plugin.Failed
	case err != nil:
		return err
	}
	return fault.New("", "it answered %s with the status %d", unknownMethod, status).
		WithCure("answer every unknown method with the status %d, so that later releases can add methods", plugin.NoMethod)
}
