/* The messages between services, which are also the types that rules work on, and the functions that make them. */
#pragma once

#include "common/protobuf/pb.h"
#include "proto/bus.pb-c.h"
#include "proto/descriptors.h"
