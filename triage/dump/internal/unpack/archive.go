package unpack

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"
)

type format int

const (
	plain format = iota
	tarFormat
	zipFormat
	gzipFormat
	bzip2Format
	zstdFormat
	xzFormat
	unsupported
)

// formatOf goes by content: browsers and mail gateways rename archives, and unzip them in passing.
func formatOf(head []byte) format {
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case starts("\x1f\x8b"):
		return gzipFormat
	case starts("PK\x03\x04"):
		return zipFormat
	case starts("BZh"):
		return bzip2Format
	case starts("\x28\xb5\x2f\xfd"):
		return zstdFormat
	case starts("\xfd7zXZ"):
		return xzFormat
	case starts("7z\xbc\xaf"), starts("Rar!"):
		return unsupported
	case len(head) > 262 && string(head[257:262]) == "ustar":
		return tarFormat
	}
	return plain
}

// IsPacked reports whether a file that starts with head is an archive, or is compressed.
func IsPacked(head []byte) bool { return formatOf(head) != plain }

// Expand lists the files in f. A plain file is its own list.
// With an error, it still returns the files that it reached.
func (u *Unpacker) Expand(ctx context.Context, f File) ([]File, error) {
	head, err := f.Bytes(HeadSize)
	if err != nil {
		return nil, err
	}
	format := formatOf(head)
	if format == plain {
		return []File{f}, nil
	}
	r, err := f.Open()
	if err != nil {
		return nil, err
	}
	u.open = append(u.open, r)
	if at, ok := r.(io.ReaderAt); ok {
		switch format {
		case zipFormat:
			return u.zip(ctx, f.Name, at, f.Size)
		case tarFormat:
			return u.tarInPlace(ctx, f.Name, io.NewSectionReader(at, 0, f.Size))
		}
	}
	return u.Stream(ctx, f.Name, r)
}

// maxLayers allows for an archive that was compressed again on its way.
const maxLayers = 3

const readAhead = 256 << 10

// largestWindow bounds the memory of a decompressor. "xz -9" needs half of it, and "zstd --long" all.
const largestWindow = 128 << 20

// Stream lists the files in r, which is read once.
func (u *Unpacker) Stream(ctx context.Context, name string, r io.Reader) ([]File, error) {
	for range maxLayers {
		buffered := bufio.NewReaderSize(r, readAhead)
		head, err := buffered.Peek(HeadSize)
		if len(head) == 0 && !errors.Is(err, io.EOF) {
			return nil, err
		}
		var inner io.Reader
		switch formatOf(head) {
		case tarFormat:
			return u.tarStream(ctx, name, buffered)
		case plain:
			// One byte more shows its reader that the file is too large.
			f, err := u.spool.add(name, &meter{ctx, io.LimitReader(buffered, u.Limits.File+1), u, false}, u.Limits.Kept)
			if err != nil {
				return nil, err
			}
			return []File{f}, nil
		case zipFormat:
			f, err := u.spool.add(name, &meter{ctx, buffered, u, false}, u.Limits.Kept)
			if err != nil {
				return nil, err
			}
			return u.Expand(ctx, f)
		case unsupported:
			return nil, errors.New("7z and RAR archives are not read: unpack it, and give the folder")
		case bzip2Format:
			inner = bzip2.NewReader(buffered)
		case gzipFormat:
			if inner, err = gzip.NewReader(buffered); err != nil {
				return nil, err
			}
		case zstdFormat:
			z, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(largestWindow))
			if err != nil {
				return nil, err
			}
			defer z.Close()
			inner = z
		case xzFormat:
			if inner, err = (xz.ReaderConfig{DictCap: largestWindow}).NewReader(buffered); err != nil {
				return nil, err
			}
		}
		r = &meter{ctx, inner, u, true}
	}
	return nil, fmt.Errorf("%w of %d layers of compression", ErrLimit, maxLayers-1)
}

// meter ends a long read when ctx does, or when too much has been unpacked.
type meter struct {
	ctx       context.Context
	r         io.Reader
	u         *Unpacker
	unpacking bool
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.r.Read(p)
	if errors.As(err, new(*lzma.ErrDictSize)) || errors.Is(err, zstd.ErrWindowSizeExceeded) {
		return 0, fmt.Errorf("%w of %d MiB for a compression dictionary: unpack it, and give the folder", ErrLimit, largestWindow>>20)
	}
	if m.unpacking {
		m.u.unpacked += int64(n)
		m.u.report()
	}
	if m.u.unpacked > m.u.Limits.Unpacked {
		return 0, m.u.tooMuchUnpacked()
	}
	return n, err
}

func (u *Unpacker) tooMuchUnpacked() error {
	return fmt.Errorf("%w of %d MiB unpacked", ErrLimit, u.Limits.Unpacked>>20)
}

// eachEntry visits the wanted regular files of a tar archive. Links and devices are passed over.
func (u *Unpacker) eachEntry(ctx context.Context, archive string, r *tar.Reader, visit func(name string, size int64, keep Keep) error) error {
	for {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		name := within(archive, header.Name)
		if err := u.count(ctx, name); err != nil {
			return err
		}
		if header.Size > u.Limits.Unpacked-max(0, u.unpacked-readAhead) {
			return u.tooMuchUnpacked()
		}
		if keep := u.Choose(name); keep != Nothing && header.Typeflag == tar.TypeReg {
			if err := visit(name, header.Size, keep); err != nil {
				return err
			}
		}
	}
}

// tarInPlace notes where each file lies, and copies nothing.
func (u *Unpacker) tarInPlace(ctx context.Context, archive string, r *io.SectionReader) (files []File, err error) {
	err = u.eachEntry(ctx, archive, tar.NewReader(r), func(name string, size int64, _ Keep) error {
		offset, err := r.Seek(0, io.SeekCurrent)
		if offset+size > r.Size() {
			return io.ErrUnexpectedEOF
		}
		files = append(files, section(name, r, offset, size))
		return err
	})
	return files, err
}

func (u *Unpacker) tarStream(ctx context.Context, archive string, r io.Reader) (files []File, err error) {
	entries := tar.NewReader(r)
	content := bufio.NewReaderSize(nil, HeadSize)
	err = u.eachEntry(ctx, archive, entries, func(name string, size int64, keep Keep) error {
		content.Reset(entries)
		var before int64
		switch keep {
		case IfText:
			if head, _ := content.Peek(HeadSize); !u.Wanted(head) {
				return nil
			}
		case Tail:
			before = max(0, size-u.Limits.Tail)
		}
		if size-before > u.Limits.Kept-u.spool.size {
			return tooMuchKept(u.Limits.Kept)
		}
		if err := skip(content, before); err != nil {
			return err
		}
		f, err := u.spool.add(name, content, u.Limits.Kept)
		if err == nil {
			f.Cut = before > 0
			files = append(files, f)
		}
		return err
	})
	if err == nil {
		// A compressed stream's checksum comes after the archive's end.
		_, err = io.Copy(io.Discard, r)
	}
	return files, err
}

func (u *Unpacker) zip(ctx context.Context, archive string, r io.ReaderAt, size int64) ([]File, error) {
	directory := &limitedAt{ReaderAt: r, left: mostNames}
	z, err := zip.NewReader(directory, size)
	directory.lifted = true
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, err
	}
	var files []File
	for _, entry := range z.File {
		name := within(archive, entry.Name)
		if err := u.count(ctx, name); err != nil {
			return nil, err
		}
		const encrypted = 1
		if entry.Flags&encrypted != 0 {
			return nil, errors.New("it has a password: unpack it, and give the folder")
		}
		// The zip reader refuses an entry that is longer than it claims.
		if entry.UncompressedSize64 > uint64(u.Limits.Unpacked-u.unpacked) {
			return nil, u.tooMuchUnpacked()
		}
		u.unpacked += int64(entry.UncompressedSize64)
		if entry.Mode().IsRegular() && !strings.HasSuffix(entry.Name, `\`) && u.Choose(name) != Nothing {
			files = append(files, File{Name: name, Size: int64(entry.UncompressedSize64), Open: entry.Open})
		}
	}
	return files, nil
}

// limitedAt bounds the directory of a zip, all of which package zip loads before anything can be counted.
type limitedAt struct {
	io.ReaderAt
	left   int
	lifted bool
}

func (l *limitedAt) ReadAt(p []byte, offset int64) (int, error) {
	if !l.lifted {
		if l.left -= len(p); l.left < 0 {
			return 0, errLongNames
		}
	}
	return l.ReaderAt.ReadAt(p, offset)
}
