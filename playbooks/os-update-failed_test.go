package playbooks

import (
	"testing"

	"github.com/upgradebot/upgradebot/triage"
)

func TestOSUpdateFailed(t *testing.T) {
	const root = "blocker os-update-failed Node/worker-0"
	pull := "failed to update OS to upstream.example.com/ocp/os@sha256:ab12: error running rpm-ostree rebase: "
	run(t,
		kase{"the old OS", failing(`unexpected on-disk state validating against rendered-worker-a: expected target osImageURL "a", have "b"`), one(triage.Stuck, root, "booted back into the old OS")},
		kase{"a full disk", failing(pull + "write: no space left on device"), one(triage.Stuck, root, "disk space")},
		kase{"behind a mirror", failing(pull+"(Mirrors also failed: [mirror.example.com/os@sha256:ab12: reading manifest sha256:ab12: manifest unknown]): upstream.example.com/ocp/os@sha256:ab12: pinging container registry upstream.example.com: no such host").
			Mirrored("upstream.example.com/ocp", "mirror.example.com/os"), one(triage.Stuck, root, "the mirror mirror.example.com/os does not have it")},
		kase{"behind a proxy", failing(pull + "pinging container registry upstream.example.com: i/o timeout").Proxied("http://me:hunter2@proxy.example.com:3128"),
			one(triage.Stuck, root, "the proxy proxy.example.com:3128").without("hunter2")},
		kase{"the first try", healthy().Rendered("worker", hour).Told("worker-0").Failing("worker-0", pull+"i/o timeout", minute), one(triage.Progressing, "note os-update-failed Node/worker-0")},
	)
}

func TestTheCauseBehindAnOSUpdate(t *testing.T) {
	const root, image = "blocker os-update-failed Node/worker-0", "registry.example.com/os/custom@sha256:ab12"
	const timedOut = "Failed to update OS to " + image + " after retries: timed out waiting for the condition"
	const install = `failed to execute rpm-ostree ["update" "--install" "usbguard"] : exit status 1`
	run(t,
		kase{"only in the log", failing(timedOut).With(daemonLogging("W0612 11:58:00.000000 1 update.go:25] Failed to update OS to " + image + " (will retry): reading manifest sha256:ab12: manifest unknown")),
			one(triage.Stuck, root, "the registry registry.example.com does not have it (manifest unknown)")},
		kase{"nowhere", failing(timedOut), one(triage.Stuck, root, "timed out").without("cannot pull")},
		kase{"a custom image", failing(timedOut).With(withSource("50-image", noAnnotations, `{osImageURL: "`+image+`"}`, true)), one(triage.Stuck, root, "MachineConfig 50-image sets the OS image")},
		kase{"an extension", failing(install).With(withSource("80-usb", noAnnotations, "{extensions: [usbguard]}", true)), one(triage.Stuck, root, "MachineConfig 80-usb sets the extension usbguard")},
		kase{"a repository is no image", failing(install).With(daemonLogging("error: Could not resolve host: packages.example.com")), one(triage.Stuck, root, "cannot resolve packages.example.com").without("cannot pull")},
		kase{"another extension", failing(install).With(withSource("80-usb", noAnnotations, "{extensions: [usb]}", true)), one(triage.Stuck, root).without("80-usb")},
	)
}
