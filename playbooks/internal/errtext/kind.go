package errtext

import (
	"regexp"
	"strings"
	"sync"
)

// A Kind is one sort of error, with what to do about it.
type Kind struct {
	// ID is part of a finding's key.
	ID    string
	Class Class
	// Problem and Advice may hold HOST and NAME. See [Error.Problem].
	Problem, Advice string
	// Sample is a message of this kind. The tests read it, and follow it in a cluster.
	Sample string

	wordings []wording
	// only, if set, must hold too. Some words mean something only beside a certain host.
	only func(Error) bool
}

// A Class says where to look for an error's cause.
type Class int

// The classes.
const (
	Unknown       Class = iota
	Rejected            // the API server refused a request, because of some object
	Missing             // an object that is needed does not exist
	Certificate         // a server's certificate is not accepted
	Answered            // a server answered, and said no
	Local               // a setting or a file is wrong where the program runs
	Unschedulable       // a pod fits on no node
	Unreachable         // no usable answer, which is often only the effect of another fault
)

// A wording is a pattern in lower case. It is compiled only once a text has its first words, which few do.
type wording struct {
	prefix  string
	pattern func() *regexp.Regexp
}

func wordings(patterns ...string) (all []wording) {
	for _, pattern := range patterns {
		prefix := pattern
		if i := strings.IndexAny(pattern, `\.[(?*+{`); i >= 0 {
			prefix = pattern[:max(i-1, 0)]
		}
		all = append(all, wording{prefix, lazily(pattern)})
	}
	return all
}

func (k *Kind) find(lower string) []int {
	for _, w := range k.wordings {
		if !strings.Contains(lower, w.prefix) {
			continue
		}
		if at := w.pattern().FindStringSubmatchIndex(lower); at != nil {
			return at
		}
	}
	return nil
}

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
