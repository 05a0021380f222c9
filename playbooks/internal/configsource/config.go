package configsource

import (
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// A machineConfig holds the names of what a MachineConfig sets, and none of its contents: those hold the pull secret.
type machineConfig struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Extensions, KernelArguments []string
		KernelType, OSImageURL      string
		FIPS                        bool
		Config                      struct {
			Ignition struct{ Version string }
			Passwd   struct{ Users, Groups []entry }
			Storage  struct{ Files, Directories, Links, Disks, Filesystems, Raid []entry }
			Systemd  struct{ Units []entry }
		}
	}
}

type entry struct{ Name, Path string }

var machineConfigs = triage.Kind[machineConfig]{Resource: triage.MachineConfigs.Resource}

// namedPart returns the first thing that the config sets and the message names, such as "the unit a.service", or "".
func (m *machineConfig) namedPart(message string) string {
	spec, storage, passwd := m.Spec, m.Spec.Config.Storage, m.Spec.Config.Passwd
	for _, file := range slices.Concat(storage.Files, storage.Directories, storage.Links) {
		if names(message, file.Path) || path.IsAbs(file.Path) && strings.Contains(message, `"`+path.Dir(file.Path)+`"`) {
			return "the file " + file.Path
		}
	}
	for _, unit := range spec.Config.Systemd.Units {
		if names(message, unit.Name) || names(message, "/etc/systemd/system/"+unit.Name) {
			return "the unit " + unit.Name
		}
	}
	for _, extension := range spec.Extensions {
		if names(message, extension) {
			return "the extension " + extension
		}
	}
	// An argument such as "debug" is also a word, so it counts only in a message about arguments.
	for _, argument := range strings.Fields(strings.Join(spec.KernelArguments, " ")) {
		if wording.KernelArguments.In(message) && names(message, argument) {
			return "the kernel argument " + argument
		}
	}
	if spec.KernelType != "default" && names(message, spec.KernelType) {
		return "the kernel type " + spec.KernelType
	}
	if names(message, spec.OSImageURL) {
		return "the OS image"
	}
	// Of a part that cannot change in place, the daemon names only the section.
	for _, section := range []struct {
		name string
		set  bool
	}{
		{"disks section", len(storage.Disks) > 0}, {"filesystems section", len(storage.Filesystems) > 0}, {"raid section", len(storage.Raid) > 0},
		{"directories section", len(storage.Directories) > 0}, {"links section", len(storage.Links) > 0}, {"groups section", len(passwd.Groups) > 0},
		{"user section", slices.ContainsFunc(passwd.Users, func(user entry) bool { return user.Name != "core" })}, {"fips flag", spec.FIPS},
	} {
		if section.set && names(strings.ToLower(message), section.name) {
			return "the " + section.name
		}
	}
	return ""
}

// names reports whether a message holds a name whole, and not as a piece of a longer name or path.
func names(message, name string) bool {
	if name == "" {
		return false
	}
	const separators = " \t\n\"'\\[](),;:="
	pieces := strings.Split(" "+message+" ", name)
	for i := 1; i < len(pieces); i++ {
		before, after := pieces[i-1], strings.TrimPrefix(pieces[i], ".")
		if before != "" && after != "" && strings.ContainsAny(before[len(before)-1:], separators) && strings.ContainsAny(after[:1], separators) {
			return true
		}
	}
	return false
}
