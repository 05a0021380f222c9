package wording

// What the machine API, the kubelet and rpm-ostree say of machines.
var (
	// LifecycleHook picks out each hook's name in "Drain operation currently blocked by: [{Name:a Owner:b}]".
	LifecycleHook = NewPhrase(`\{Name:(\S+) Owner:`)
	// ShortOfMasters and FailedReplacement are the control-plane-machine-set operator's reasons, and ShortOfWorkers is machine-api's message.
	ShortOfMasters    = NewPhrase(`^(?:UnavailableReplicas|NoReadyMachines)\b`)
	FailedReplacement = NewPhrase(`^FailedReplacement\b`)
	ShortOfWorkers    = NewPhrase(`minimum worker replica count`)

	// AboutTheNode tells a kubelet's errors about its own node from the many about pods, which a healthy one prints too.
	AboutTheNode = NewPhrase(`unable to register node`, `failed to (?:ensure|update) (?:node )?lease`, `error updating node status`,
		`container runtime (?:sanity check failed|network not ready|not ready)`, `failed while requesting a signed certificate`)
	// OSTreeError is a line in which rpm-ostree or ostree gives up.
	OSTreeError = NewPhrase(`^error: `, `^Txn \w+ on \S+ failed: `)
)
