package released

import (
	"strings"
	"testing"
)

func TestACommitThatTheCloneLacksIsNamed(t *testing.T) {
	_, err := Release(strings.Repeat("1", 40)).Binary(t.Context())
	if err == nil || !strings.Contains(err.Error(), "release 1111111 is not in this clone's history") {
		t.Errorf("got %v", err)
	}
}
