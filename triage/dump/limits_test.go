package dump_test

import (
	"archive/tar"
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/ulikunitz/xz"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump"
)

func xzipped(t testing.TB, text string) string {
	t.Helper()
	var out strings.Builder
	w, err := xz.WriterConfig{DictCap: 1 << 16}.NewWriter(&out)
	must(t, err)
	_, err = io.WriteString(w, text)
	must(t, errors.Join(err, w.Close()))
	return out.String()
}

func TestWhatIsPastALimitIsRefusedWithItsCause(t *testing.T) {
	var claims, locked strings.Builder
	must(t, tar.NewWriter(&claims).WriteHeader(&tar.Header{Name: "cluster-scoped-resources/core/nodes/a.yaml", Size: 9 << 30}))
	z := zip.NewWriter(&locked)
	_, err := z.CreateRaw(&zip.FileHeader{Name: "nodes.yaml", Flags: 1})
	must(t, errors.Join(err, z.Close()))
	// The headers of a stream, and of a block that asks for a dictionary of 1 GiB.
	const greedyXZ = "\xfd7zXZ\x00\x00\x04\xe6\xd6\xb4\x46" + "\x02\x00\x21\x01\x24\x00\x00\x00\x5e\x1f\xc7\xf9"
	for name, tc := range map[string]struct{ text, want string }{
		"a long anchor, repeated": {"kind: Node\na: &a " + strings.Repeat("a", 1<<16) + "\nb: [" + strings.Repeat("*a,", 4000) + "]", "line 1: over the limit for YAML aliases"},
		"aliases of aliases":      {"kind: Node\na: &a [" + strings.Repeat("1,", 100) + "]\nb: &b [" + strings.Repeat("*a,", 100) + "]\nc: [" + strings.Repeat("*b,", 100) + "]", "for YAML aliases"},
		"a list of numbers":       {"kind: List\nitems: [" + strings.Repeat("1,", 250_000) + "]", "of 250000 values"},
		"the same as JSON":        {`{"kind":"List","items":[` + strings.Repeat("1,", 200_000) + "1]}", "of 200000 objects"},
		"the same as a block":     {"kind: List\nitems:\n" + strings.Repeat("- 1\n", 200_001), "of 200000 objects"},
		"tiny documents":          {strings.Repeat("kind: a\n---\n", 200_001), "of 200000 objects"},
		"large JSON, cut short":   {`{"kind":"List","items":[` + strings.Repeat("1,", 250_000), "broken: unexpected end of JSON"},
		"an entry of 9 GiB":       {gzipped(t, claims.String()), "8192 MiB in the temporary file"},
		"a large xz dictionary":   {greedyXZ, "128 MiB for a compression dictionary"},
		"a zip with a password":   {locked.String(), "it has a password"},
	} {
		if _, err := dump.Open(t.Context(), []string{saved(t, "input", tc.text)}, dump.Options{}); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s: got %v, want %q", name, err, tc.want)
		}
	}
}

func TestAnObjectPastALimitIsNamedAndTheRestIsRead(t *testing.T) {
	c := open(t, mustGather().with(files{
		"cluster-scoped-resources/core/nodes/b.yaml": object(nodes, "b", "spec: ["+strings.Repeat("1,", 250_000)+"]\n"),
	}).folder(t))
	answers{{Resource: nodes}: "a (a file is broken)"}.check(t, c)
	if spots := c.BlindSpots(); len(spots) != 1 || !strings.HasSuffix(spots[0].What, "b.yaml") || !strings.Contains(spots[0].Why, "250000 values") {
		t.Errorf("got %v", spots)
	}
}

func TestAListThatWouldNotFitInMemoryIsUnread(t *testing.T) {
	var text strings.Builder
	for i := range 20 { // 3 bytes of JSON make a Container of 400
		fmt.Fprintf(&text, `{"kind":"Pod","metadata":{"name":"p%d","namespace":"shop"},"spec":{"containers":[{}%s]}}`, i, strings.Repeat(",{}", 120_000))
	}
	if got := answer(t, piped(t, text.String()), triage.Query{Resource: pods, Namespace: "shop"}); !strings.HasPrefix(got, "(over the limit of 768 MiB of memory") {
		t.Errorf("got %q", got)
	}
}
