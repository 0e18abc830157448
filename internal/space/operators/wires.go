package operators

// mostPorts is for each side of a group. Further values share the last.
const mostPorts = 12

// end is where a wire leaves or meets one of a group's children. Port is the child's own, if the child is a group.
type end struct{ item, port *item }

// wire joins two children of a group, or one and a port of the group.
type wire struct{ from, to end }

// ports has one port for each item whose results cross one side of a group.
type ports struct {
	list []*item
	of   map[*item]*item
}

func (p *ports) carrying(producer *item) *item {
	if port, known := p.of[producer]; known {
		return port
	}
	if len(p.list) == mostPorts {
		return p.list[mostPorts-1]
	}
	if p.of == nil {
		p.of = map[*item]*item{}
	}
	p.of[producer] = &item{kind: portKind}
	p.list = append(p.list, p.of[producer])
	return p.of[producer]
}

// connect leads each dependency out through the groups round its producer, and in through those round its consumer.
func connect(dependencies []dependency) {
	known := map[wire]bool{}
	add := func(group *item, next wire) {
		if !known[next] {
			known[next] = true
			group.wires = append(group.wires, next)
		}
	}
	for _, one := range dependencies {
		from, to := end{item: one.from}, end{item: one.to}
		fromDepth, toDepth := one.from.depth(), one.to.depth()
		for from.item.parent != to.item.parent {
			if fromDepth >= toDepth {
				group := from.item.parent
				exit := group.exits.carrying(one.from)
				add(group, wire{from, end{item: exit}})
				from, fromDepth = end{group, exit}, fromDepth-1
			} else {
				group := to.item.parent
				entry := group.entries.carrying(one.from)
				add(group, wire{end{item: entry}, to})
				to, toDepth = end{group, entry}, toDepth-1
			}
		}
		add(from.item.parent, wire{from, to})
	}
}

func (i *item) depth() (depth int) {
	for above := i.parent; above != nil; above = above.parent {
		depth++
	}
	return depth
}
