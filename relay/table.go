package relay

import (
	"cmp"
	"maps"
	"slices"

	"superargs/relay/wire"
)

// A table finds requests by id. Scripts reuse ids, so one may stand for several.
// Most replies come in order, so nothing is indexed until one doesn't.
type table struct {
	byKey       map[wire.Key][]*request
	first, last *request // of a list of those that are newer than all in byKey
	added       int
	awaited     int // how many hold up a drain
}

func keyOf(id string) wire.Key { return wire.Value{Raw: id}.Key() }

func (t *table) add(r *request) {
	t.added++
	r.order = t.added
	if t.first == nil {
		t.first = r
	} else {
		t.last.next = r
	}
	t.last = r
	if r.holdsDrain() {
		t.awaited++
	}
}

func (t *table) index() {
	if t.byKey == nil {
		t.byKey = map[wire.Key][]*request{}
	}
	for t.first != nil {
		r, key := t.first, keyOf(t.first.id)
		t.byKey[key] = append(t.byKey[key], r)
		t.first, r.next = r.next, nil
	}
}

// find returns the oldest request whose id is spelled so, or else means the same.
func (t *table) find(id wire.Value) *request {
	if !id.IsID() {
		return nil
	}
	if len(t.byKey) == 0 && t.first != nil && t.first.id == id.Raw {
		return t.first
	}
	t.index()
	candidates := t.byKey[id.Key()]
	if len(candidates) == 0 {
		return nil
	}
	return candidates[max(0, slices.IndexFunc(candidates, func(r *request) bool { return r.id == id.Raw }))]
}

func (t *table) remove(r *request) {
	if t.first == r {
		t.first, r.next = r.next, nil
	} else if !t.unindex(r) {
		return
	}
	if r.holdsDrain() {
		t.awaited--
	}
}

func (t *table) unindex(r *request) (found bool) {
	t.index()
	key := keyOf(r.id)
	candidates := t.byKey[key]
	switch i := slices.Index(candidates, r); {
	case i < 0:
		return false
	case len(candidates) == 1:
		delete(t.byKey, key)
	case i == 0:
		t.byKey[key] = candidates[1:]
	default:
		t.byKey[key] = slices.Delete(candidates, i, i+1)
	}
	return true
}

// takeAll empties the table, and returns its requests in order.
func (t *table) takeAll() []*request {
	t.index()
	all := slices.Concat(slices.Collect(maps.Values(t.byKey))...)
	slices.SortFunc(all, func(a, b *request) int { return cmp.Compare(a.order, b.order) })
	*t = table{}
	return all
}
