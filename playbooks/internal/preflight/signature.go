package preflight

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/crypto/openpgp/packet" //nolint:staticcheck // the cluster-version operator reads signatures with it too

	"github.com/upgradebot/upgradebot/internal/versions"
	"github.com/upgradebot/upgradebot/playbooks/internal/updategate"
	"github.com/upgradebot/upgradebot/triage"
)

// Signature checks that a cluster with no update graph holds the release's signature.
var Signature = triage.Precheck{
	ID: "signature", Title: "Release signature", Reads: []triage.Readable{triage.ConfigMaps},
	Doc: "Only without an update graph, and for a named release. Warns if no ConfigMap holds a signature that names it. The cluster verifies it; this does not.",
	Run: func(c *triage.Cluster, _ *triage.Diagnosis) triage.ReadinessCheck {
		target := c.Target()
		if !disconnected(c) || target == "" || target == current(c) {
			return triage.ReadinessCheck{}
		}
		namespace := updategate.AdminGates.Namespace
		stores, state := triage.ConfigMaps.Probe(c, triage.Filter{Namespace: namespace, Labels: versions.SignaturesLabel})
		tagged := regexp.MustCompile(`:` + regexp.QuoteMeta(target) + `(-(x86_64|aarch64|ppc64le|s390x|multi(-\w+)?))?$`)
		for _, store := range stores {
			for _, key := range slices.Sorted(maps.Keys(store.BinaryData)) {
				// The cluster finds a signature by its key, so one under another key is of no use.
				if signed := readSignature(store.BinaryData[key]); tagged.MatchString(signed.Identity.Reference) && signed.Image.Digest != "" &&
					strings.HasPrefix(key, strings.Replace(signed.Image.Digest, ":", "-", 1)) {
					return answer("ConfigMap " + store.Name + " holds a signature for " + signed.Identity.Reference + ", with the digest " + signed.Image.Digest + ".")
				}
			}
		}
		if state == triage.Unread {
			return unchecked("The ConfigMaps that hold signatures, in " + namespace + ", could not be read.")
		}
		if len(c.Version().Spec.SignatureStores) > 0 {
			return unchecked("No ConfigMap holds a signature for " + target + ", and the cluster's signature stores were not asked.")
		}
		return answer("", triage.Problem{
			Result: triage.Warn, Cause: "The cluster has no signature for the release", Object: triage.VersionRef,
			Summary: "No ConfigMap holds a signature for " + target + ". A cluster that cannot fetch one refuses the release.",
			NextSteps: []triage.NextStep{{
				Text: "Apply the signature ConfigMap that the mirroring writes.", Command: triage.Command("oc", "get", "configmaps", "-n", namespace, "-l", versions.SignaturesLabel),
			}},
		})
	},
}

// A claim is what a signature says of an image.
type claim struct {
	Identity struct {
		Reference string `json:"docker-reference"`
	}
	Image struct {
		Digest string `json:"docker-manifest-digest"`
	}
}

// longestClaim is far above a real one, and bounds what is decompressed.
const longestClaim = 16 << 10

// readSignature returns the zero claim for what is no signature.
func readSignature(signature []byte) claim {
	var body struct{ Critical claim }
	for packets := io.Reader(bytes.NewReader(signature)); ; {
		next, err := packet.Read(packets)
		if err != nil {
			return claim{}
		}
		switch p := next.(type) {
		case *packet.Compressed:
			if _, nested := packets.(*io.LimitedReader); nested {
				return claim{}
			}
			packets = io.LimitReader(p.Body, longestClaim)
		case *packet.LiteralData:
			_ = json.NewDecoder(p.Body).Decode(&body)
			return body.Critical
		}
	}
}
