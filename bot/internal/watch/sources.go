package watch

import (
	"context"
	"encoding/json"

	"github.com/upgradebot/upgradebot/triage"
)

// unreadable stands in for a cluster that cannot even be tried, so that it gets the same blind diagnosis as one that does not answer.
type unreadable struct{ why error }

func (u unreadable) Read(context.Context, triage.Query) ([]json.RawMessage, error) { return nil, u.why }

func (u unreadable) Logs(context.Context, triage.LogQuery) (string, error) { return "", u.why }
