package api

// Performance is the scheduler at one moment. Times are in seconds.
type Performance struct {
	Workers int `json:"workers"`
	// Queues are in their fixed order, most urgent first.
	Queues    []Queue `json:"queues"`
	Transfers Steps   `json:"transfers"`
	// Throughput has each of the last 60 whole seconds, oldest first. The last one ended Lag ago.
	Throughput []Throughput `json:"throughput"`
	Lag        float64      `json:"lag"`
	// Jobs has those that run, oldest first, and then the finished ones, latest first.
	Jobs   []ScheduledJob `json:"jobs"`
	Memory MemoryUse      `json:"memory"`
	// Backends has the CPU first.
	Backends []Backend `json:"backends"`
}

// Backend is a place where steps may run.
type Backend struct {
	Name string `json:"name"`
	// Device is empty unless it was found.
	Device string `json:"device"`
	// State is a word, and Meaning explains it.
	State   string `json:"state"`
	Meaning string `json:"meaning"`
	// Resident and Budget are in bytes. Budget is 0 unless it is a device that takes work.
	Resident int64 `json:"resident"`
	Budget   int64 `json:"budget"`
	// Steps counts those of a device from the start of the program.
	Steps int64 `json:"steps"`
	// Notes say why the CPU did its work.
	Notes []string `json:"notes"`
	// Absence says why it was not found, and what to install.
	Absence string `json:"absence"`
}

// Steps counts those that are under way.
type Steps struct {
	Waiting int `json:"waiting"`
	Running int `json:"running"`
}

// Work sums up finished steps.
type Work struct {
	Steps int64 `json:"steps"`
	// Bytes were read from the models' files.
	Bytes int64 `json:"bytes"`
	// Busy adds up the time of steps that ran side by side.
	Busy        float64 `json:"busy"`
	MeanWait    float64 `json:"meanWait"`
	LongestWait float64 `json:"longestWait"`
}

// Queue is one priority, with its work of the last minute.
type Queue struct {
	Title   string `json:"title"`
	Purpose string `json:"purpose"`
	Now     Steps  `json:"now"`
	Work    Work   `json:"work"`
}

// Throughput is the work that ended within one second.
type Throughput struct {
	Bytes int64   `json:"bytes"`
	Busy  float64 `json:"busy"`
}

// ScheduledJob is a job, or a burst of short ones with one name.
type ScheduledJob struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
	// Priority is a place in Queues.
	Priority int `json:"priority"`
	Requests int `json:"requests"`
	// Age is the time since it began, and Duration how much of that it lasted.
	Age       float64 `json:"age"`
	Duration  float64 `json:"duration"`
	IsRunning bool    `json:"isRunning"`
	Cancelled bool    `json:"cancelled"`
	// CanCancel is false for what a view has asked for, and will give up by itself.
	CanCancel bool  `json:"canCancel"`
	Now       Steps `json:"now"`
	Work      Work  `json:"work"`
	// Backends did its steps.
	Backends []string `json:"backends"`
	// Note is such as why a step fell back to the CPU, or empty.
	Note string `json:"note"`
}

// MemoryUse is how the one budget is shared, in bytes.
type MemoryUse struct {
	Budget int64 `json:"budget"`
	Steps  int64 `json:"steps"`
	// CacheRoom is the most that the caches may hold beside those steps.
	CacheRoom int64         `json:"cacheRoom"`
	Caches    []MemoryCache `json:"caches"`
}

// MemoryCache is one kind of result that is kept in memory. Its counts run from the start of the program.
type MemoryCache struct {
	Name      string `json:"name"`
	Entries   int    `json:"entries"`
	Bytes     int64  `json:"bytes"`
	Hits      int64  `json:"hits"`
	Misses    int64  `json:"misses"`
	Evictions int64  `json:"evictions"`
}

// DiskCache is one kind of data in the cache's folder.
type DiskCache struct {
	Name    string `json:"name"`
	Folder  string `json:"folder"`
	Entries int    `json:"entries"`
	Bytes   int64  `json:"bytes"`
}
