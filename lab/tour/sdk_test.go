//go:build sdk

package tour

import (
	"testing"

	"github.com/upgradebot/upgradebot/lab/slack/sdk"
)

func TestSDKsAcceptEachKindOfMessage(t *testing.T) { sdk.Judge(t, badNight(t)) }

func TestSDKsAcceptEveryCause(t *testing.T) { sdk.Judge(t, everyCause(t)) }

func TestSDKsAcceptEveryPopup(t *testing.T) { sdk.Judge(t, everyButton(t, true)) }
