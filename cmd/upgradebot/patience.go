package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/triage"
)

// patienceFlag is --patience, which changes how long each kind of wait is still normal.
type patienceFlag struct{ given triage.Patience }

// waits names the fields of a Patience as the config file does.
func waits(p *triage.Patience) map[string]*time.Duration {
	return map[string]*time.Duration{
		"reboot": &p.Reboot, "nodeDown": &p.NodeDown, "drain": &p.Drain, "storage": &p.Storage, "operator": &p.Operator, "rollout": &p.Rollout,
		"retry": &p.Retry, "afterUpdate": &p.AfterUpdate,
	}
}

func waitNames() string {
	return strings.Join(slices.Sorted(maps.Keys(waits(&triage.Patience{}))), ", ")
}

func (f *patienceFlag) register(cmd *cobra.Command) {
	cmd.Flags().Func("patience", "how long a `wait` is normal, as in reboot=45m,drain=1h; the waits are "+waitNames(), f.set)
}

func (f *patienceFlag) set(value string) error {
	for setting := range strings.SplitSeq(value, ",") {
		name, text, _ := strings.Cut(setting, "=")
		var field *time.Duration
		for known, candidate := range waits(&f.given) {
			if strings.EqualFold(known, strings.ReplaceAll(strings.TrimSpace(name), "-", "")) {
				field = candidate
			}
		}
		if field == nil {
			return fmt.Errorf("%q is not a wait; want one of %s", name, waitNames())
		}
		duration, err := config.ParseDuration(text)
		if err != nil {
			return err
		}
		*field = max(duration, time.Nanosecond) // zero would mean the default
	}
	return nil
}

// over returns base with the given waits replaced.
func (f *patienceFlag) over(base triage.Patience) triage.Patience {
	given := waits(&f.given)
	for name, field := range waits(&base) {
		*field = cmp.Or(*given[name], *field)
	}
	return base
}
