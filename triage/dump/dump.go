// Package dump reads a cluster from files: a must-gather, the output of "oc adm inspect", an Insights archive,
// loose YAML or JSON, or what a [Recorder] saved.
//
// What a capture lacks is unread. It is absent only where the capture proves that it did not exist.
package dump

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump/internal/manifest"
	"github.com/upgradebot/upgradebot/triage/dump/internal/unpack"
	"github.com/upgradebot/upgradebot/triage/internal/alertjson"
)

// Limits bound what an input can cost. A zero field means the default.
type Limits struct {
	Files    int   // in all folders and archives: 500,000
	Unpacked int64 // bytes that come out of archives: 64 GiB
	Temp     int64 // bytes in the temporary file: 8 GiB
	File     int64 // bytes in one YAML or JSON file: 512 MiB
	Loose    int64 // bytes in all loose files, which are held in memory: 512 MiB
}

func (l Limits) orDefault() Limits {
	return Limits{
		Files: cmp.Or(l.Files, 500_000), Unpacked: cmp.Or(l.Unpacked, 64<<30), Temp: cmp.Or(l.Temp, 8<<30),
		File: cmp.Or(l.File, 512<<20), Loose: cmp.Or(l.Loose, 512<<20),
	}
}

const (
	logTail        = 256 << 10 // bytes read from the end of a log
	mostProblems   = 1000      // broken files that are named
	deepestArchive = 3         // archives within archives
)

// Options adjust [Open]. The zero value is ready to use.
type Options struct {
	// Stdin is read for the path "-".
	Stdin  io.Reader
	Limits Limits
	// Progress, if set, is called very often while folders and archives are read.
	Progress func(files int, unpacked int64)
}

// A Capture is a [triage.Source] over files.
type Capture struct {
	limits   Limits
	unpacker *unpack.Unpacker
	memory   manifest.Memory
	decoders chan struct{} // bounds the memory that parallel reads take

	gathered   map[resourceKey][]gatheredFile // decoded when asked for
	loose      map[string]*looseKind          // by kind, in lower case
	looseBytes int64
	looseCount int
	insights   insightsArchive
	logs       map[logKey]unpack.File
	journals   map[journalKey][]unpack.File
	stamps     []unpack.File
	recording  *recording
	mustGather bool
	cutShort   bool // an archive or folder was not read to its end
	defaults   triage.Options
	absentAPIs []triage.Resource

	alertFiles    []unpack.File
	decodedAlerts func() (alertjson.Reply, error)

	mu       sync.Mutex
	problems []triage.BlindSpot
}

// Open indexes the files, folders and archives at paths. The caller must close the Capture.
func Open(ctx context.Context, paths []string, opts Options) (*Capture, error) {
	limits := opts.Limits.orDefault()
	c := &Capture{
		limits: limits,
		unpacker: &unpack.Unpacker{
			Limits: unpack.Limits{Files: limits.Files, Unpacked: limits.Unpacked, Kept: limits.Temp, File: limits.File, Tail: logTail},
			Choose: func(name string) unpack.Keep { return locate(name).keep() },
			Wanted: func(head []byte) bool {
				return manifest.LooksLikeObjects(head) || unpack.IsPacked(head) || looksLikeAlerts(head) || manifest.LooksLikeTable(head)
			},
			Progress: opts.Progress,
		},
		decoders: make(chan struct{}, min(runtime.GOMAXPROCS(0), 8)),
		gathered: map[resourceKey][]gatheredFile{},
		loose:    map[string]*looseKind{},
		logs:     map[logKey]unpack.File{},
		journals: map[journalKey][]unpack.File{},
	}
	c.decodedAlerts = sync.OnceValues(c.decodeAlerts)
	if err := c.open(ctx, paths, opts.Stdin); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Capture) open(ctx context.Context, paths []string, stdin io.Reader) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for _, path := range paths {
		var files []unpack.File
		var err error
		if path == "-" && stdin != nil {
			path = "stdin"
			files, err = c.unpacker.Stream(ctx, path, interruptible(ctx, stdin))
		} else {
			files, err = c.unpacker.Path(ctx, path)
		}
		if len(files) == 0 && errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s: no such file or folder", path)
		}
		if err := c.add(ctx, path, files, err, 0); err != nil {
			return err
		}
	}
	if len(c.gathered) == 0 && len(c.loose) == 0 && c.recording == nil {
		return c.nothingFound(paths)
	}
	if err := c.finishInsights(); err != nil {
		return err
	}
	return c.settle(ctx)
}

// interruptible lets ctx end a read that waits on a terminal or a stalled pipe.
func interruptible(ctx context.Context, r io.Reader) io.Reader {
	out, in := io.Pipe()
	context.AfterFunc(ctx, func() { in.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(in, r)
		in.CloseWithError(err)
	}()
	return out
}

func (c *Capture) nothingFound(paths []string) error {
	if len(c.problems) > 0 {
		return fmt.Errorf("%s: %s", c.problems[0].What, c.problems[0].Why)
	}
	return fmt.Errorf("%s: %w", strings.Join(paths, ", "), errNoObjects)
}

var errNoObjects = errors.New(`no Kubernetes objects found: give a must-gather, an Insights archive or the output of "oc get -o yaml"`)

var errTable = errors.New(`no Kubernetes objects found, only what oc prints for people: save it again with "oc get -o yaml"`)

// Options returns what the capture says of itself: the cluster's name and the time it was taken.
// A recording also has the other options of the diagnosis that it saved. Now is zero if nothing tells the time.
func (c *Capture) Options() triage.Options { return c.defaults }

// BlindSpots names the files that could not be read.
func (c *Capture) BlindSpots() []triage.BlindSpot {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.problems)
}

func (c *Capture) broken(name string, why error) {
	if pathErr, ok := errors.AsType[*fs.PathError](why); ok {
		name, why = pathErr.Path, pathErr.Err
	}
	if errors.Is(why, io.ErrUnexpectedEOF) {
		why = errors.New("it is cut short")
	}
	c.note(triage.BlindSpot{What: "file " + name, Why: why.Error()})
}

func (c *Capture) note(spot triage.BlindSpot) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.problems) < mostProblems && !slices.Contains(c.problems, spot) {
		c.problems = append(c.problems, spot)
	}
}

// Close closes the files and removes the temporary one.
func (c *Capture) Close() error { return c.unpacker.Close() }
