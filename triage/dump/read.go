package dump

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump/internal/manifest"
)

// A shelf is everything that might answer a query within one namespace. Shelves are read side by side.
type shelf struct {
	files []gatheredFile
	loose []candidate

	objects   []json.RawMessage
	wholeList bool // a list file was read to its end
	damaged   bool
	noRoom    error
	held      int64 // memory that is free again once the shelf is read
}

// Read implements [triage.Source].
func (c *Capture) Read(ctx context.Context, q triage.Query) ([]json.RawMessage, error) {
	if saved, ok := c.recording.read(q); ok && (saved.Unread == "" || !c.holds(q.Resource)) {
		return saved.Objects, saved.err()
	}
	if !c.holds(q.Resource) && slices.Contains(c.absentAPIs, q.Resource) {
		return nil, triage.ErrAbsent
	}
	selector, err := parseSelector(q)
	if err != nil {
		return nil, err
	}
	shelves := c.shelves(q)
	if q.Name == "" && q.Labels == "" && q.Fields == "" && !q.Summary {
		if err := c.memory.Fits(decodedYAML * yamlSize(shelves)); err != nil {
			return nil, err
		}
	}
	var wg sync.WaitGroup
	for _, s := range shelves {
		c.decoders <- struct{}{}
		wg.Go(func() {
			defer func() { <-c.decoders }()
			c.search(ctx, s, q, selector)
			c.memory.Free(s.held)
		})
	}
	wg.Wait()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var all shelf
	for _, namespace := range slices.Sorted(maps.Keys(shelves)) {
		s := shelves[namespace]
		if s.noRoom != nil {
			return nil, s.noRoom
		}
		all.objects = append(all.objects, s.objects...)
		all.damaged = all.damaged || s.damaged
		all.wholeList = all.wholeList || s.wholeList && namespace == q.Namespace
	}
	return all.objects, c.gap(q, all)
}

// decodedYAML is about how many times its size real YAML takes once decoded. By it, a list that cannot fit is refused
// before the minute that decoding would take.
const decodedYAML = 5

func yamlSize(shelves map[string]*shelf) (size int64) {
	for _, s := range shelves {
		for _, f := range s.files {
			size += f.Size
		}
		for _, object := range s.loose {
			size += object.YAMLSize()
		}
	}
	return size
}

func (c *Capture) holds(r triage.Resource) bool {
	return len(c.gathered[keyOf(r)]) > 0 || c.looseOf(r) != nil
}

func (c *Capture) shelves(q triage.Query) map[string]*shelf {
	shelves := map[string]*shelf{}
	at := func(namespace string) *shelf {
		if shelves[namespace] == nil {
			shelves[namespace] = &shelf{}
		}
		return shelves[namespace]
	}
	for _, f := range c.gathered[keyOf(q.Resource)] {
		if asksFor(q, f.namespace, cmp.Or(f.name, q.Name)) {
			at(f.namespace).files = append(at(f.namespace).files, f)
		}
	}
	if kind := c.looseOf(q.Resource); kind != nil {
		for _, object := range kind.objects {
			if object.InGroup(q.Resource.Group) && asksFor(q, object.Namespace, object.Name) {
				at(object.Namespace).loose = append(at(object.Namespace).loose, object)
			}
		}
	}
	return shelves
}

func asksFor(q triage.Query, namespace, name string) bool {
	return (q.Namespace == "" || q.Namespace == namespace) && (q.Name == "" || q.Name == name)
}

func (c *Capture) search(ctx context.Context, s *shelf, q triage.Query, selector selector) {
	copies := s.loose
	for _, f := range s.files {
		if ctx.Err() != nil {
			return
		}
		copies = append(copies, c.unshelve(s, f, q)...)
	}
	slices.SortStableFunc(copies, newestFirst)
	decode := manifest.Object.JSON
	if q.Summary && q.Fields == "" && q.Resource != triage.Nodes.Resource {
		decode = manifest.Object.MetadataJSON
	}
	var last string
	for _, object := range copies {
		if object.Name == last || ctx.Err() != nil {
			continue
		}
		if !selector.mayMatch(object.Object) {
			last = object.Name
			continue
		}
		data, err := decode(object.Object)
		if err != nil {
			c.broken(object.file, err)
			s.damaged = true
			continue
		}
		size := manifest.DecodedSize(data)
		if !object.IsJSON() {
			size += int64(len(data))
		}
		if s.noRoom = c.memory.Take(size); s.noRoom != nil {
			return
		}
		if last = object.Name; selector.matches(data) {
			s.objects = append(s.objects, respellTimes(data))
		} else {
			c.memory.Free(size)
		}
	}
}

func (c *Capture) unshelve(s *shelf, f gatheredFile, q triage.Query) (copies []candidate) {
	contents, err := c.parse(f.File)
	if !slices.ContainsFunc(contents.Objects, manifest.Object.IsJSON) { // JSON is handed out as it lies in the file
		s.held += contents.Size
	}
	for _, object := range contents.Objects {
		if object.Name == "" {
			err = cmp.Or(err, errors.New("it holds an object with no name"))
		} else if q.Name == "" || q.Name == object.Name {
			copies = append(copies, candidate{object, f.Name})
		}
	}
	if err == nil && len(contents.Objects)+len(contents.EmptyLists) == 0 {
		err = errors.New("it holds no objects")
	}
	if err != nil {
		c.broken(f.Name, err)
		s.damaged = true
	}
	s.wholeList = s.wholeList || err == nil && f.name == ""
	return copies
}

// newestFirst orders by name, and the copies of one object by resource version, which counts up within a cluster.
func newestFirst(a, b candidate) int {
	x, y := a.ResourceVersion, b.ResourceVersion
	return cmp.Or(strings.Compare(a.Name, b.Name), len(y)-len(x), strings.Compare(y, x))
}

// lineTime is what a gatherer has the kubelet put before each line of a log.
var lineTime = regexp.MustCompile(`^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d) `)

// Logs implements [triage.Source].
func (c *Capture) Logs(_ context.Context, q triage.LogQuery) (string, error) {
	f, found := c.logs[logKey{q.Namespace, q.Pod, q.Container, q.Previous}]
	if saved, ok := c.recording.log(q); ok && (saved.Unread == "" || !found) {
		return saved.Text, saved.err()
	}
	if !found {
		return "", errNotCaptured
	}
	data, err := f.Lines(logTail)
	if err != nil {
		c.broken(f.Name, err)
		return "", errBrokenFile
	}
	lines := slices.Collect(bytes.Lines(data))
	if q.Lines > 0 {
		lines = lines[max(0, len(lines)-q.Lines):]
	}
	var text strings.Builder
	for _, line := range lines {
		text.Write(line[len(lineTime.Find(line)):])
	}
	return text.String(), nil
}
