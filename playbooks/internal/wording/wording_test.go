package wording

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestMentions(t *testing.T) {
	for text, want := range map[string]bool{
		`node "master-1" not ready`: true, "master-1": true, "on master-1.": true, "pod/etcd-master-1 is waiting": true, "installer-7-retry-2-master-1": true,
		"master-10 is unhealthy": false, "old-master-1 is unhealthy": false, "master-1.example.com": false, "master-10, then master-1": true,
	} {
		if got := Mentions(text, "master-1"); got != want {
			t.Errorf("Mentions(%q) = %v", text, got)
		}
	}
}

func TestDownNodes(t *testing.T) {
	got := DownNodes(`The master nodes not ready: node "a" not ready since 2023-11-03 16:28:43 +0000 UTC because KubeletNotReady (no CNI (yet)), node "b" not ready, no Ready condition found`)
	since := time.Date(2023, 11, 3, 16, 28, 43, 0, time.UTC)
	if len(got) != 2 || got[0].Name != "a" || !got[0].Since.Equal(since) || got[0].Why != "KubeletNotReady (no CNI (yet))" || got[1].Name != "b" {
		t.Errorf("got %+v", got)
	}
}

func TestNodeReasons(t *testing.T) {
	got := NodeReasons(`Node a is reporting: "mismatch for file \"/etc/x\"", Node b is reporting: "failed"`)
	if len(got) != 2 || got["a"] != `mismatch for file "/etc/x"` || got["b"] != "failed" {
		t.Errorf("got %q", got)
	}
}

// Patterns are compiled at first use, so a bad one would otherwise show only on the cluster that needs it.
func TestEveryPatternCompiles(t *testing.T) {
	files, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if call, ok := node.(*ast.CallExpr); ok && types.ExprString(call.Fun) == "phrase" {
				for _, argument := range call.Args {
					if _, err := regexp.Compile(strings.Trim(types.ExprString(argument), "`")); err != nil {
						t.Error(err)
					}
					checked++
				}
			}
		}
	}
	if checked == 0 {
		t.Error("found no pattern")
	}
}
