// What the core asks of the system that it runs on. Only host/ fills this table in.
#pragma once

typedef struct Host {
    // A monotonic clock, for pacing work; results never depend on it.
    double (*seconds)(void);
} Host;
