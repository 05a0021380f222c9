package dump_test

import (
	"strings"
	"testing"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump"
)

func TestAMustGathersJournalsAreReadByNode(t *testing.T) {
	const (
		short = "Jul 01 10:00:00.000000 ip-10-0-1-1 kubelet[1]: one\n"
		other = "Jul 01 10:00:01.000000 ip-10-0-1-11 kubelet[1]: two\n"
		long  = "Jul 01 10:00:02.000000 b.example.com rpm-ostree[1]: three\n"
		own   = "Jul 01 10:00:03.000000 w kubelet[1]: four\n"
	)
	gather := mustGather().with(files{
		"host_service_logs/masters/kubelet_service.log":     "-- Logs begin at Mon 2024-07-01 --\n" + short + other,
		"host_service_logs/workers/rpm-ostreed_service.log": long,
		"nodes/w/w_logs_kubelet.gz":                         gzipped(t, strings.Repeat(own, 20_000)),
		"nodes/x/x_logs_kubelet.gz":                         "not compressed at all",
	})
	for name, c := range map[string]*dump.Capture{"folder": open(t, gather.folder(t)), "stream": piped(t, gzipped(t, gather.tar(t)))} {
		recorder := dump.NewRecorder(c)
		for _, k := range []struct{ node, unit, want string }{
			{"ip-10-0-1-1.ec2.internal", "kubelet", short}, {"b", "rpm-ostreed", long}, {"b", "kubelet", ""}, {"x", "kubelet", ""},
		} {
			got := recorder.Journal(t.Context(), k.node, k.unit)
			if replayed := piped(t, save(t, recorder, triage.Options{})).Journal(t.Context(), k.node, k.unit); got != k.want || replayed != k.want {
				t.Errorf("%s: %s on %s: got %q, and %q from its recording", name, k.unit, k.node, got, replayed)
			}
		}
		if got := c.Journal(t.Context(), "w", "kubelet"); got == "" || len(got) > 256<<10 || strings.ReplaceAll(got, own, "") != "" {
			t.Errorf("%s: got %d bytes, want whole lines from the end", name, len(got))
		}
		if spots := c.BlindSpots(); len(spots) != 1 || !strings.Contains(spots[0].What, "x_logs_kubelet.gz") {
			t.Errorf("%s: got the blind spots %v, want the broken file", name, spots)
		}
	}
}
