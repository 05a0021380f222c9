// Package versions compares OpenShift's releases.
package versions

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/version"
)

// SignaturesLabel marks the ConfigMaps from which a cluster takes the signatures of releases.
const SignaturesLabel = "release.openshift.io/verification-signatures"

// Minor returns the first two numbers of a release, such as 4 and 16.
func Minor(release string) (major, minor int, ok bool) {
	parsed, err := version.ParseGeneric(release)
	if err != nil {
		return 0, 0, false
	}
	return int(parsed.Major()), int(parsed.Minor()), true
}

// Older reports whether release a is known to come before b.
func Older(a, b string) bool {
	x, errA := version.ParseSemantic(a)
	y, errB := version.ParseSemantic(b)
	return errA == nil && errB == nil && x.LessThan(y)
}

// KubernetesMinor returns the minor version of the Kubernetes in a release: 4.19 has 1.32, and both 4.23 and 5.0 have 1.36.
// Each minor update raises it by one.
func KubernetesMinor(release string) (int, bool) {
	major, minor, known := Minor(release)
	if major >= 5 {
		return minor + 36, known
	}
	return minor + 13, known
}

// Hops returns how many minor updates lead from one release to another, or 0 if either is unknown.
func Hops(from, to string) int {
	first, knownFirst := KubernetesMinor(from)
	last, knownLast := KubernetesMinor(to)
	if !knownFirst || !knownLast {
		return 0
	}
	return last - first
}

// ControlPlaneOnly reports a move of two hops between even minors, over which the other pools may stay paused.
func ControlPlaneOnly(from, to string) bool {
	fromMajor, minor, _ := Minor(from)
	toMajor, _, _ := Minor(to)
	return Hops(from, to) == 2 && minor%2 == 0 && fromMajor == toMajor
}

// MinorAfter names the minor after some of the hops between two releases. The way to 5 leaves 4 where 5.0 stands beside it.
func MinorAfter(from, to string, hops int) string {
	major, minor, _ := Minor(from)
	toMajor, toMinor, _ := Minor(to)
	if before := toMinor - (Hops(from, to) - hops); before >= 0 {
		return fmt.Sprintf("%d.%d", toMajor, before)
	}
	return fmt.Sprintf("%d.%d", major, minor+hops)
}
