package optimizer

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/internal/enumerate"
)

// inflate returns an alternative for each platform on which a node may run.
func (p *planner) inflate(n operators.Node) ([]enumerate.Alternative, error) {
	if known := p.inflated[n]; known != nil {
		return known, nil
	}
	if isOutput(n) {
		return []enumerate.Alternative{{Platform: enumerate.Nowhere}}, nil
	}
	candidates, err := p.candidates(n)
	if err != nil {
		return nil, placed(n, err)
	}
	alternatives := make([]enumerate.Alternative, len(candidates))
	for i, platform := range candidates {
		alternatives[i] = enumerate.Alternative{Platform: platform, Cost: p.costOn(platform, n)}
	}
	p.inflated[n] = alternatives
	return alternatives, nil
}

func (p *planner) candidates(n operators.Node) ([]int, error) {
	only, err := p.required(n)
	if err != nil || only >= 0 {
		return []int{only}, err
	}
	if p.forced >= 0 && p.accepts(p.forced, n) == nil {
		return []int{p.forced}, nil
	}
	var candidates []int
	for i := range p.Platforms {
		if p.accepts(i, n) == nil {
			candidates = append(candidates, i)
		}
	}
	if len(candidates) > 0 {
		return candidates, nil
	}
	reasons := make([]error, len(p.sites))
	for i, site := range p.sites {
		reasons[i] = fmt.Errorf("%s: %w", site.Name, p.accepts(i, n))
	}
	return nil, fmt.Errorf("no platform can run %s: %w", operators.Describe(n), errors.Join(reasons...))
}

// required returns the platform to which resident rows or a pin tie a node, or -1.
func (p *planner) required(n operators.Node) (int, error) {
	pin, err := pinOf(n)
	if err != nil {
		return -1, err
	}
	if table := p.residentRead(n); table != nil {
		return p.homeOf(n, table, pin)
	}
	if pin == "" {
		return -1, nil
	}
	pinned, err := p.find(pin)
	if err != nil {
		return -1, err
	}
	err = p.accepts(pinned, n)
	if err != nil && !p.sites[pinned].Numerics && meetsType(n, operators.Type.HasNumeric) {
		return -1, nil // a pin holds for the rows on their way to a quotient or an average, and gives way after it
	}
	if err != nil && meetsType(n, operators.Type.HasNanos) {
		return -1, nil // the file's writer chose the type, and few engines have it
	}
	if err != nil {
		return -1, fmt.Errorf("%s is pinned to %s, which cannot run it: %w", operators.Describe(n), pin, err)
	}
	return pinned, nil
}

// pinOf returns the platform that a node must run on, if any. A loop runs on one, so a pin inside it pins it all.
func pinOf(n operators.Node) (string, error) {
	pin := n.Notes().Pin
	loop, ok := n.(*operators.Loop)
	if !ok {
		return pin, nil
	}
	for _, inside := range operators.PostOrder(loop.Body()...) {
		other, err := pinOf(inside)
		if err != nil {
			return "", err
		}
		if pin != "" && other != "" && pin != other {
			return "", fmt.Errorf("a loop runs on one platform, but has steps pinned to %s and to %s", pin, other)
		}
		pin = cmp.Or(pin, other)
	}
	return pin, nil
}

// placed puts before an error the place where a node was written.
func placed(n operators.Node, err error) error {
	if place := n.Notes().Place; place != "" {
		return fmt.Errorf("%s: %w", place, err)
	}
	return err
}
