package wording

// What a layered pool says of its image build.
var (
	BuildName        = phrase(`\((?:mosb|MachineOSBuild): ([\w.-]+)\)`)
	BuildFailed      = phrase(`OS image build fail`, `Failed to build OS image`)
	BuildInterrupted = phrase(`OS image build (?:being|was) interrupted`)
	BuildAwaited     = phrase(`waiting for (?:a new )?OS image build`)
)

// Pacemaker is the etcd operator's report on a two-node cluster. Its subjects are nodes and resources, not etcd members.
var Pacemaker = phrase(`PacemakerHealthCheck`)
