package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

var errOnlyChecking = errors.New("only checking")

// Check says whether Open would work on a sound store, and returns the store's name without its
// password. It creates and migrates nothing, since an older bot may be running on the store.
func Check(ctx context.Context, location string) (name string, err error) {
	connect := openSQLite
	if IsPostgres(location) {
		connect = openPostgres
	} else if _, err := os.Stat(location); errors.Is(err, fs.ErrNotExist) {
		return location, checkWritable(filepath.Dir(location))
	}
	db, err := connect(location)
	if err != nil {
		return "", err
	}
	s := &Store{database: db}
	defer func() { err = errors.Join(err, s.Close()) }()
	if err := s.CheckIntegrity(ctx); err != nil {
		return db.name, fmt.Errorf("%s: %w", db.name, err)
	}
	err = s.Update(ctx, func(tx *Tx) error {
		if err := s.migrate(tx); err != nil {
			return err
		}
		return errOnlyChecking // rolls the migrations back
	})
	if errors.Is(err, errOnlyChecking) {
		return db.name, nil
	}
	return db.name, fmt.Errorf("%s: %w", db.name, err)
}

func checkWritable(dir string) error {
	probe, err := os.CreateTemp(dir, ".upgradebot-check-")
	if err != nil {
		return fmt.Errorf("cannot create a file in %s: %w", dir, errors.Unwrap(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}
