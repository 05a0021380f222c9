package live

import (
	"net/http"

	"github.com/upgradebot/upgradebot/triage"
)

// Is makes a 401 or a 403 [triage.ErrDenied].
func (r *refusal) Is(target error) bool {
	return target == triage.ErrDenied && (r.code == http.StatusUnauthorized || r.code == http.StatusForbidden)
}
