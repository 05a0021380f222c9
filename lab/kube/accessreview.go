package kube

import "strings"

// IsAccessReview reports whether the request asks what its credential may do. Step counts it as a read.
func (e *Exchange) IsAccessReview() bool {
	return strings.HasSuffix(e.request.URL.Path, "/selfsubjectaccessreviews")
}
