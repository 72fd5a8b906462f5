#pragma once

/* A .sql file, embedded at build time by cmake/embed.cmake. Lists of them end in NULL. */
struct sql {
    const char *name;
    const char *text;
};
