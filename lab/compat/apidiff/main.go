// Apidiff prints the incompatible changes between the exported APIs of two folders that hold the same module.
// It reads compiled packages from the build cache, where x/exp's own command type-checks every dependency anew.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: apidiff OLD-FOLDER NEW-FOLDER")
	}
	before, errBefore := exportedAPI(os.Args[1])
	after, errAfter := exportedAPI(os.Args[2])
	if err := errors.Join(errBefore, errAfter); err != nil {
		log.Fatal(err)
	}
	if err := apidiff.ModuleChanges(before, after).TextIncompatible(os.Stdout, false); err != nil {
		log.Fatal(err)
	}
}

// exportedAPI loads the packages that another module can import.
func exportedAPI(folder string) (*apidiff.Module, error) {
	loaded, err := packages.Load(&packages.Config{Dir: folder, Mode: packages.NeedName | packages.NeedTypes | packages.NeedModule}, "./...")
	if err != nil {
		return nil, err
	}
	module := new(apidiff.Module)
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			return nil, fmt.Errorf("load %s: %w", p.PkgPath, p.Errors[0])
		}
		if p.Name != "main" && p.Types.Scope().Len() > 0 && !slices.Contains(strings.Split(p.PkgPath, "/"), "internal") {
			module.Path, module.Packages = p.Module.Path, append(module.Packages, p.Types)
		}
	}
	if len(module.Packages) == 0 {
		return nil, fmt.Errorf("%s has no package to compare", folder)
	}
	return module, nil
}
