package dump

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump/internal/manifest"
	"github.com/upgradebot/upgradebot/triage/dump/internal/unpack"
)

// settle works out which cluster the capture is of, and when it was taken.
func (c *Capture) settle(ctx context.Context) error {
	if c.recording != nil {
		return nil
	}
	if err := c.checkOneCluster(); err != nil {
		return err
	}
	version := first[configv1.ClusterVersion](ctx, c, triage.ClusterVersions.Resource)
	infrastructure := first[configv1.Infrastructure](ctx, c, triage.Infrastructures.Resource).Status
	if infrastructure.ControlPlaneTopology == configv1.ExternalTopologyMode {
		c.absentAPIs = append(c.absentAPIs, triage.Pools.Resource, triage.MachineConfigNodes.Resource)
	}
	if triage.ReleaseBefore(version.Status.Desired.Version, 4, 19) {
		c.absentAPIs = append(c.absentAPIs, triage.MachineConfigNodes.Resource)
	}
	c.defaults.Cluster = cmp.Or(clusterName(infrastructure), "capture")
	if c.defaults.Now = c.stampedTime(); c.defaults.Now.IsZero() {
		alerts, _ := c.decodedAlerts() // the diagnosis reports a failure
		c.defaults.Now = triage.Latest(c.inferredTime(ctx), alerts.Latest)
	}
	return ctx.Err()
}

// checkOneCluster refuses the captures of two clusters, whose objects have the same names and would be mixed up.
func (c *Capture) checkOneCluster() error {
	q := triage.Query{Resource: triage.ClusterVersions.Resource}
	s := cmp.Or(c.shelves(q)[""], &shelf{})
	copies := s.loose
	for _, f := range s.files {
		copies = append(copies, c.unshelve(s, f, q)...)
	}
	var id configv1.ClusterID
	var file string
	for _, object := range copies {
		var version struct {
			Spec struct{ ClusterID configv1.ClusterID }
		}
		if data, err := object.JSON(); err != nil || json.Unmarshal(data, &version) != nil || version.Spec.ClusterID == "" {
			continue
		}
		if id != "" && id != version.Spec.ClusterID {
			return fmt.Errorf("%s and %s are from different clusters: give one at a time", file, object.file)
		}
		id, file = version.Spec.ClusterID, object.file
	}
	return nil
}

// every decodes what it can of a kind. The diagnosis that follows reports what it cannot.
func every[T any](ctx context.Context, c *Capture, r triage.Resource) []T {
	raws, _ := c.Read(ctx, triage.Query{Resource: r})
	objects := make([]T, len(raws))
	for i, raw := range raws {
		c.memory.Free(manifest.DecodedSize(raw)) // not kept for long
		if wrong, ok := errors.AsType[*time.ParseError](c.Unmarshal(raw, &objects[i])); ok {
			c.note(triage.BlindSpot{What: "the times of " + r.Plural, Why: unreadableTime(wrong.Value).Error()})
		}
	}
	return objects
}

func first[T any](ctx context.Context, c *Capture, r triage.Resource) (object T) {
	if objects := every[T](ctx, c, r); len(objects) > 0 {
		return objects[0]
	}
	return object
}

// clusterName takes "prod-east" from https://api.prod-east.example.com:6443, unless Insights masked it.
func clusterName(status configv1.InfrastructureStatus) string {
	if address, err := url.Parse(status.APIServerURL); err == nil {
		if labels := strings.Split(address.Hostname(), "."); len(labels) > 2 && labels[0] == "api" {
			return labels[1]
		}
	}
	return status.InfrastructureName
}

// stampedTime returns the last time that a gatherer noted, on lines like "2026-01-05 04:35:15.75 +0000 UTC m=+0.2".
func (c *Capture) stampedTime() (latest time.Time) {
	for _, f := range c.stamps {
		data, _ := f.Lines(unpack.HeadSize)
		for line := range strings.Lines(string(manifest.Text(data))) {
			stamp, _, _ := strings.Cut(strings.TrimSpace(line), " m=")
			if at, ok := parseTime(stamp); ok {
				latest = triage.Latest(latest, at.Truncate(time.Second))
			} else if stamp != "" {
				c.broken(f.Name, unreadableTime(stamp))
			}
		}
	}
	return latest
}

// dated holds the fields that record the past. Others, such as a certificate's expiry, are no clock.
type dated struct {
	Metadata struct {
		CreationTimestamp metav1.Time
		ManagedFields     []struct{ Time metav1.Time }
	}
	Status struct {
		Conditions []struct{ LastTransitionTime, LastHeartbeatTime metav1.Time }
		History    []struct{ StartedTime, CompletionTime metav1.Time }
	}
}

func (d dated) latest() time.Time {
	times := []metav1.Time{d.Metadata.CreationTimestamp}
	for _, entry := range d.Metadata.ManagedFields {
		times = append(times, entry.Time)
	}
	for _, condition := range d.Status.Conditions {
		times = append(times, condition.LastTransitionTime, condition.LastHeartbeatTime)
	}
	for _, entry := range d.Status.History {
		times = append(times, entry.StartedTime, entry.CompletionTime)
	}
	var latest time.Time
	for _, t := range times {
		latest = triage.Latest(latest, t.UTC())
	}
	return latest
}

// inferredTime returns the newest time in the core objects. A node's heartbeat is the best witness, since an operator
// that is stuck changes nothing for days. But nodes or pools that were all created after the operators last changed
// were saved from another cluster, and their times are left out.
func (c *Capture) inferredTime(ctx context.Context) time.Time {
	_, version := c.span(ctx, triage.ClusterVersions.Resource)
	_, operators := c.span(ctx, triage.Operators.Resource)
	anchor := triage.Latest(version, operators)
	nodesCreated, nodes := c.span(ctx, triage.Nodes.Resource)
	poolsCreated, pools := c.span(ctx, triage.Pools.Resource)
	if !anchor.IsZero() && triage.Latest(nodesCreated, poolsCreated).After(anchor) {
		return anchor
	}
	return triage.Latest(anchor, triage.Latest(nodes, pools))
}

// span returns when the oldest object of a kind was created, and when any last changed.
func (c *Capture) span(ctx context.Context, r triage.Resource) (created, changed time.Time) {
	for i, object := range every[dated](ctx, c, r) {
		if born := object.Metadata.CreationTimestamp.Time; i == 0 || born.Before(created) {
			created = born
		}
		changed = triage.Latest(changed, object.latest())
	}
	return created, changed
}
