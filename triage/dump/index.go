package dump

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump/internal/manifest"
	"github.com/upgradebot/upgradebot/triage/dump/internal/unpack"
)

// A gatheredFile is known by its path alone until somebody asks for what it holds.
type gatheredFile struct {
	unpack.File
	namespace, name string
}

// A candidate is one copy of an object.
type candidate struct {
	manifest.Object
	file string
}

// looseKind is what files outside a known layout hold of one kind.
type looseKind struct {
	objects []candidate
	// listed holds the namespaces that a List had objects of, and "" if one List spanned several.
	listed   map[string]bool
	insights bool
	damaged  bool
	nameless string // a file that lists one with no name, which matters only if the kind is read
}

// add indexes the files of one folder or archive. listErr says why the list may be short.
func (c *Capture) add(ctx context.Context, container string, files []unpack.File, listErr error, depth int) error {
	if errors.Is(listErr, unpack.ErrLimit) || errors.Is(listErr, unpack.ErrSpool) {
		return fmt.Errorf("%s: %w", container, listErr)
	}
	if listErr != nil {
		c.broken(container, listErr)
		c.cutShort = c.cutShort || len(files) > 0
	}
	for _, f := range files {
		const entry = 300
		if err := c.memory.Take(int64(entry + len(f.Name))); err != nil {
			return fmt.Errorf("%s: %w", container, err)
		}
	}
	strays, roots := c.addByPath(files)
	for _, f := range strays {
		// A must-gather's other folders hold older Insights archives and configs from the nodes' disks:
		// objects, but not the cluster's as they are now.
		if belowRoot(f.Name, roots) {
			continue
		}
		if err := c.addStray(ctx, f, f.Name == container, depth); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (c *Capture) addByPath(files []unpack.File) (strays []unpack.File, roots map[string]bool) {
	roots = map[string]bool{}
	for _, f := range files {
		switch p := locate(f.Name); p.role {
		case objects:
			roots[path.Clean(p.root)] = true
			c.gathered[p.resource] = append(c.gathered[p.resource], gatheredFile{f, p.namespace, p.name})
		case containerLog:
			// Where the kubelet's certificate was refused, the log is empty and its ".insecure" twin is not.
			if c.logs[p.log].Size == 0 {
				c.logs[p.log] = f
			}
		case journal:
			c.journals[p.journal] = append(c.journals[p.journal], f)
		case timestamp:
			c.stamps = append(c.stamps, f)
		case gatheredAlerts:
			c.alertFiles = append(c.alertFiles, f)
		case insightsReport:
			c.insights.reports = append(c.insights.reports, f)
		case gatherVersion:
			head, _ := f.Bytes(unpack.HeadSize)
			c.mustGather = c.mustGather || bytes.HasPrefix(head, []byte("openshift/must-gather"))
			strays = append(strays, f)
		case stray:
			strays = append(strays, f)
		}
	}
	return strays, roots
}

// belowRoot reports whether a file lies in a subfolder of one of roots.
func belowRoot(name string, roots map[string]bool) bool {
	for dir := path.Dir(name); dir != path.Dir(dir); dir = path.Dir(dir) {
		if roots[path.Dir(dir)] {
			return true
		}
	}
	return false
}

func hasSuffix(name string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(strings.ToLower(name), suffix) })
}

// addStray reads a file that its path says nothing about. named is set if the user asked for this very file.
func (c *Capture) addStray(ctx context.Context, f unpack.File, named bool, depth int) error {
	head, err := f.Bytes(unpack.HeadSize)
	switch {
	case err != nil:
		c.broken(f.Name, err)
	case unpack.IsPacked(head) && depth == deepestArchive:
		c.broken(f.Name, fmt.Errorf("it lies more than %d archives deep", deepestArchive))
	case unpack.IsPacked(head) && !hasSuffix(f.Name, ".log.gz"):
		files, err := c.unpacker.Expand(ctx, f)
		return c.add(ctx, f.Name, files, err, depth+1)
	case looksLikeAlerts(head):
		c.alertFiles = append(c.alertFiles, f)
	case named && depth == 0 || manifest.LooksLikeObjects(head):
		return c.addLoose(f, named && depth == 0, manifest.LooksLikeTable(head))
	case manifest.LooksLikeTable(head):
		c.broken(f.Name, errTable)
	case hasSuffix(f.Name, ".yaml", ".yml"):
		c.broken(f.Name, errNoObjects)
	}
	return ctx.Err()
}

func (c *Capture) addLoose(f unpack.File, named, hasTable bool) error {
	if f.Size > c.limits.File {
		c.broken(f.Name, c.tooLarge())
		return nil
	}
	if c.looseBytes += f.Size; c.looseBytes > c.limits.Loose {
		return fmt.Errorf("%s: %w of %d MiB in loose files", f.Name, unpack.ErrLimit, c.limits.Loose>>20)
	}
	contents, err := c.parse(f)
	if c.looseCount += len(contents.Objects); c.looseCount > manifest.MostObjects {
		err = manifest.ErrTooMany
	}
	if errors.Is(err, unpack.ErrLimit) {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	resource, insights := insightsResource(f.Name)
	found := len(contents.EmptyLists)
	for _, item := range contents.EmptyLists {
		if item.Kind != "" {
			c.looseKind(item.Kind).listed[""] = true
		}
	}
	namespaces := map[string]string{} // by kind, the last that a List had
	for _, object := range contents.Objects {
		if insights {
			object = fromInsights(object, resource)
		}
		if object.Kind == recordingKind {
			return c.addRecording(f.Name, object)
		}
		switch {
		case isInsightsEvent(f.Name, object):
			c.insights.events = append(c.insights.events, candidate{object, f.Name})
		case !object.Listed || object.APIVersion == "":
		case object.Kind == "":
			err = cmp.Or(err, errors.New("an item of its list has no kind"))
		case object.Name == "":
			c.looseKind(object.Kind).nameless = f.Name
		}
		if object.Kind == "" || object.Name == "" || object.Kind == "Secret" {
			continue
		}
		found++
		kind := c.looseKind(object.Kind)
		kind.objects = append(kind.objects, candidate{object, f.Name})
		kind.insights, kind.damaged = kind.insights || insights, kind.damaged || err != nil
		if object.Listed {
			last, again := namespaces[object.Kind]
			kind.listed[""] = kind.listed[""] || again && last != object.Namespace
			kind.listed[object.Namespace], namespaces[object.Kind] = true, object.Namespace
		}
	}
	switch {
	case err != nil && insights:
		c.looseKind(resource.Kind).damaged = true
		c.broken(f.Name, err)
	case err != nil && (named || found > 0 || !hasSuffix(f.Name, ".md", ".html", ".log", ".sh")):
		c.broken(f.Name, err)
	case hasTable && found == 0:
		c.broken(f.Name, errTable)
	case named && found == 0:
		c.broken(f.Name, errNoObjects)
	}
	return nil
}

func (c *Capture) looseKind(kind string) *looseKind {
	kind = strings.ToLower(kind)
	if c.loose[kind] == nil {
		c.loose[kind] = &looseKind{listed: map[string]bool{}}
	}
	return c.loose[kind]
}

// looseOf returns nil if no loose file has the kind. One of the same name in another API group does not count.
func (c *Capture) looseOf(r triage.Resource) *looseKind {
	kind := c.loose[strings.ToLower(r.Kind)]
	if kind != nil && len(kind.objects) > 0 && !slices.ContainsFunc(kind.objects, func(object candidate) bool { return object.InGroup(r.Group) }) {
		return nil
	}
	return kind
}

// parse takes memory for the file and what is found in it, which the Size of the contents counts.
func (c *Capture) parse(f unpack.File) (manifest.Contents, error) {
	data, err := c.contents(f)
	if err != nil {
		return manifest.Contents{}, err
	}
	contents, err := manifest.Parse(data, &c.memory)
	contents.Size += f.Size
	return contents, err
}

func (c *Capture) contents(f unpack.File) ([]byte, error) {
	if f.Size > c.limits.File {
		return nil, c.tooLarge()
	}
	if err := c.memory.Take(f.Size); err != nil {
		return nil, err
	}
	return f.Bytes(f.Size)
}

// json reads a file that holds no objects, if there is room to decode it.
func (c *Capture) json(f unpack.File) ([]byte, error) {
	data, err := c.contents(f)
	if err == nil {
		data, err = manifest.Clean(data, &c.memory)
	}
	if err != nil {
		return nil, err
	}
	return respellTimes(data), c.memory.Fits(manifest.DecodedSize(data))
}

func (c *Capture) tooLarge() error {
	return fmt.Errorf("it is %w of %d MiB for one file", unpack.ErrLimit, c.limits.File>>20)
}

func keyOf(r triage.Resource) resourceKey { return resourceKey{r.Group, r.Plural} }
