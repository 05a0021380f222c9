package triage

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"unicode"
)

const (
	// mostApart is how many findings that read alike stay apart, each to be acknowledged or planned by itself.
	mostApart = 4
	// mostGatheredEvidence bounds the evidence of a finding that gathers more.
	mostGatheredEvidence = 12
)

// gather makes one finding of many that say the same of different objects, among consequences too.
func (c *Cluster) gather(findings []Finding) (gathered []Finding) {
	keys, alike := make([]string, len(findings)), map[string][]Finding{}
	for i := range findings {
		if len(findings) > mostApart {
			keys[i] = c.commonKey(&findings[i])
		}
		alike[keys[i]] = append(alike[keys[i]], findings[i])
	}
	for i, f := range findings {
		switch group := alike[keys[i]]; {
		case len(group) == 0:
			continue
		case len(group) > mostApart:
			f, alike[keys[i]] = merge(group), nil
			f.Key = keys[i]
		}
		f.Consequences = c.gather(f.Consequences)
		gathered = append(gathered, f)
	}
	return gathered
}

// commonKey stands for what a finding says, less its names and numbers. A pool that updates wait for is never one of many.
func (c *Cluster) commonKey(f *Finding) string {
	names := map[string]bool{}
	for _, object := range slices.Concat(f.Objects(), f.Explains) {
		names[object.Namespace], names[object.Name] = true, true
	}
	for _, e := range f.Evidence {
		names[e.Object.Namespace], names[e.Object.Name] = true, true
	}
	said := []string{string(f.Severity), f.Subject.Kind}
	for word := range strings.FieldsFuncSeq(f.Summary, func(r rune) bool { return r <= unicode.MaxASCII && !isNameByte(byte(r)) }) {
		word = strings.Trim(word, ".")
		varies := names[word] || c.Node(word) != nil || strings.ContainsAny(word, "0123456789") ||
			slices.ContainsFunc(strings.Split(word, "."), func(label string) bool { return label == f.Subject.Name })
		if pool := c.Pool(word); pool != nil {
			varies = !RequiredForUpgrade(pool)
		}
		if word != "" && !varies {
			said = append(said, word)
		}
	}
	return fmt.Sprintf("%s/many/%08x", f.Playbook, crc32.ChecksumIEEE([]byte(strings.Join(said, " "))))
}

// merge keeps the words and the advice of the first finding, and the objects and fixes of all.
func merge(alike []Finding) Finding {
	f := alike[0]
	f.AlsoAffects, f.Explains, f.Details = slices.Clip(f.AlsoAffects), slices.Clip(f.Explains), slices.Clip(f.Details)
	f.Evidence, f.Fixes, f.Consequences = slices.Clip(f.Evidence), slices.Clip(f.Fixes), slices.Clip(f.Consequences)
	for i, other := range alike[1:] {
		f.takeOver(other)
		f.AlsoAffects = append(f.AlsoAffects, other.Objects()...)
		f.Explains, f.Consequences = append(f.Explains, other.Explains...), append(f.Consequences, other.Consequences...)
		if f.Since.IsZero() || !other.Since.IsZero() && other.Since.Before(f.Since) {
			f.Since = other.Since
		}
		if i < mostApart-1 {
			f.Details = append(f.Details, strings.Join(append([]string{other.Summary}, other.Details...), " "))
		}
		if len(f.Evidence) < mostGatheredEvidence {
			f.Evidence = append(f.Evidence, other.Evidence...)
		}
	}
	ofItsKind := slices.DeleteFunc(unique(f.Objects()), func(r Ref) bool { return r.Kind != f.Subject.Kind })
	f.Summary = fmt.Sprintf("%s. The same is true of %s in all.", strings.TrimSuffix(f.Summary, "."), Count(len(ofItsKind), f.Subject.Kind))
	return f
}
