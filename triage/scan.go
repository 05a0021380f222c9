package triage

import "errors"

// Scan is List for more objects than are worth keeping. It shows each to visit, which must not read from the cluster,
// and remembers none.
func (k Kind[T]) Scan(c *Cluster, f Filter, visit func(*T)) State {
	c.aboutToRead(k.Resource)
	r, q := c.reader, k.query(f)
	r.slots <- struct{}{}
	defer func() { <-r.slots }()
	objects, err := fetch[T](r.ctx, r.source, q)
	if errors.Is(err, ErrAbsent) {
		return Absent
	}
	for _, object := range objects {
		visit(object)
	}
	if err != nil {
		r.fail(q, err)
		return Unread
	}
	return Found
}
