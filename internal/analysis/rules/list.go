package rules

// list registers every rule, the most important first. The rules also run in this order.
var list = []Rule{
	UntrustedPackage,
	UnknownHash,
	Unchecked,
	InvalidConfig,
	InvalidLock,
	ConflictingConstraints,
	UnknownProvider,
	WrongRegistry,
	VersionMismatch,
	IgnoredLock,
	MissingLock,
	MissingProvider,
	MissingPlatform,
	UnreadModule,
	UnavailablePlatform,
	UnusedProvider,
	MissingChecksums,
	UnpinnedProvider,
	FloorOnlyProvider,
	DeadPin,
	VersionDrift,
	WritableInit,
	MissingRequiredVersion,
	UnusedIgnore,
}
