package unpack

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// spool is the one temporary file, which holds what is kept of inputs that can be read only once.
type spool struct {
	file   *os.File
	linked bool
	size   int64
	buffer []byte
}

// ErrSpool marks a failure of the temporary file, which is no fault of the input.
var ErrSpool = errors.New("cannot write a temporary file")

func (s *spool) add(name string, r io.Reader, limit int64) (File, error) {
	if s.file == nil {
		file, err := os.CreateTemp("", "upgradebot-")
		if err != nil {
			return File{}, fmt.Errorf("%w: %w", ErrSpool, err)
		}
		// Where an open file can be removed, even a killed process leaves nothing behind.
		s.file, s.linked, s.buffer = file, os.Remove(file.Name()) != nil, make([]byte, 256<<10)
	}
	start := s.size
	n, err := io.CopyBuffer(s, io.LimitReader(r, limit-start+1), s.buffer)
	if s.size > limit {
		err = tooMuchKept(limit)
	}
	return section(name, s.file, start, n), err
}

func tooMuchKept(limit int64) error {
	return fmt.Errorf("%w of %d MiB in the temporary file", ErrLimit, limit>>20)
}

func (s *spool) Write(p []byte) (int, error) {
	n, err := s.file.Write(p)
	s.size += int64(n)
	if err != nil {
		err = fmt.Errorf("%w: %w", ErrSpool, err)
	}
	return n, err
}

func (s *spool) close() error {
	if s.file == nil {
		return nil
	}
	err := s.file.Close()
	if s.linked {
		err = errors.Join(err, os.Remove(s.file.Name()))
	}
	s.file = nil
	return err
}
