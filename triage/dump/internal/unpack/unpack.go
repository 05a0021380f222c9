// Package unpack lists the files of folders and archives, and keeps their contents within reach.
// It reads a compressed archive once, and never writes a file under a name that an archive chose.
package unpack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Limits bound the work that an input can cause.
type Limits struct {
	Files    int   // in all folders and archives together
	Unpacked int64 // bytes that come out of compressed streams, kept or not
	Kept     int64 // bytes in the temporary file
	File     int64 // bytes of a compressed file that are worth unpacking
	Tail     int64 // bytes kept from the end of a log
}

// ErrLimit marks an input that is refused as a whole.
var ErrLimit = errors.New("over the limit")

// mostNames bounds the bytes in all files' names, which are held in memory.
const mostNames = 96 << 20

var errLongNames = fmt.Errorf("%w of %d MiB in file names", ErrLimit, mostNames>>20)

// Keep says how much of a file its reader wants.
type Keep int

// The amounts of a file that can be kept.
const (
	Nothing Keep = iota
	Tail
	Whole
	// IfText keeps the file when Unpacker.Wanted accepts its first bytes.
	IfText
)

// HeadSize is how much of a file is looked at to tell what it is.
const HeadSize = 16 << 10

// Unpacker lists inputs. Its Files can be read until it is closed.
type Unpacker struct {
	Limits   Limits
	Choose   func(name string) Keep
	Wanted   func(head []byte) bool
	Progress func(files int, unpacked int64)

	files    int
	names    int // bytes
	unpacked int64
	spool    spool
	open     []io.Closer
}

// File is one regular file of an input.
type File struct {
	Name string // slash-separated, and starting with the name of its folder or archive
	Size int64  // of what Open gives
	Cut  bool   // only the end of the file was kept
	Open func() (io.ReadCloser, error)
}

// Bytes reads at most limit bytes from the start of the file.
func (f File) Bytes(limit int64) ([]byte, error) {
	r, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	data := bytes.NewBuffer(make([]byte, 0, min(f.Size, limit)+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(r, limit))
	return data.Bytes(), err
}

// Lines reads the whole lines within the last limit bytes of the file.
func (f File) Lines(limit int64) ([]byte, error) {
	r, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	before := max(0, f.Size-limit)
	if err := skip(r, before); err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(r, limit))
	if before > 0 || f.Cut {
		_, data, _ = bytes.Cut(data, []byte("\n"))
	}
	return data, err
}

func skip(r io.Reader, n int64) (err error) {
	if seeker, ok := r.(io.Seeker); ok && n > 0 {
		_, err = seeker.Seek(n, io.SeekCurrent)
	} else {
		_, err = io.CopyN(io.Discard, r, n)
	}
	return err
}

// section is a File that lies within a larger one.
func section(name string, r io.ReaderAt, offset, size int64) File {
	return File{
		Name: name, Size: size,
		Open: func() (io.ReadCloser, error) { return sectionCloser{io.NewSectionReader(r, offset, size)}, nil },
	}
}

type sectionCloser struct{ *io.SectionReader }

func (sectionCloser) Close() error { return nil }

// Path lists a folder, an archive or a single file. With an error, it still returns the files that it reached.
func (u *Unpacker) Path(ctx context.Context, name string) ([]File, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return u.folder(ctx, name)
	}
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	u.open = append(u.open, f)
	if !info.Mode().IsRegular() { // a pipe, as from <(oc get ...)
		return u.Stream(ctx, name, f)
	}
	return u.Expand(ctx, section(filepath.ToSlash(name), f, 0, info.Size()))
}

func (u *Unpacker) folder(ctx context.Context, root string) ([]File, error) {
	var files []File
	var unreadable error
	// The trailing separator makes the walk follow a root that is a link.
	err := filepath.WalkDir(root+string(filepath.Separator), func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			unreadable = errors.Join(unreadable, err)
			return nil
		}
		if entry.IsDir() {
			if entry.Name() == ".git" {
				return filepath.SkipDir
			}
			return nil
		}
		if err := u.count(ctx, name); err != nil {
			return err
		}
		slashed := filepath.ToSlash(name)
		if u.Choose(slashed) == Nothing {
			return nil
		}
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
			files = append(files, File{Name: slashed, Size: info.Size(), Open: func() (io.ReadCloser, error) { return os.Open(name) }})
		}
		return nil
	})
	return files, errors.Join(err, unreadable)
}

// count notes one more file, and says whether to stop.
func (u *Unpacker) count(ctx context.Context, name string) error {
	if u.names += len(name); u.names > mostNames {
		return errLongNames
	}
	if u.files++; u.files > u.Limits.Files {
		return fmt.Errorf("%w of %d files", ErrLimit, u.Limits.Files)
	}
	u.report()
	return ctx.Err()
}

func (u *Unpacker) report() {
	if u.Progress != nil {
		u.Progress(u.files, u.unpacked)
	}
}

// within names an archive's entry. Archives made on Windows may use backslashes.
func within(archive, entry string) string {
	return archive + path.Clean("/"+strings.ReplaceAll(entry, `\`, "/"))
}

// Close closes the inputs and removes the temporary file.
func (u *Unpacker) Close() error {
	err := u.spool.close()
	for _, f := range u.open {
		err = errors.Join(err, f.Close())
	}
	u.open = nil
	return err
}
