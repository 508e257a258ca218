// Turns logs of stamps into a trace CSV, format 1, inferring the states between them. Plain C++, no CUDA.
// This is the one place where warpstep writes CSV without libcsv: these headers are compiled into users' own
// programs, which must build with nvcc alone.
#pragma once

#include "warpstep/probe/stamp.hpp"

#include <algorithm>
#include <map>
#include <ostream>
#include <string>
#include <vector>

namespace warpstep::detail {

struct SlotLog {
    uint32_t sm;
    uint32_t warp_id; // %warpid
    std::vector<Stamp> stamps;
};

struct Harvest {
    std::string gpu;
    uint32_t slots = 0; // of a scheduler
    uint64_t dropped = 0;
    std::vector<SlotLog> logs;
    std::map<uint64_t, std::string> sites; // by Stamp::site
};

inline std::string csv_field(const std::string &text)
{
    bool formula = text.find_first_of("=+-@'") == 0, quoted = text.find_first_of(",;\"\t\r\n") != text.npos;
    std::string field = formula ? "'" : "";
    for (char c : text)
        field.append(c == '"' ? 2 : 1, c);
    return quoted ? '"' + field + '"' : field;
}

// One reading of the clock.
struct Instant {
    uint64_t cycle;
    const Stamp *stamp;
    bool opens;
};

inline std::vector<Instant> instants_of(const Stamp *first, const Stamp *last)
{
    std::vector<Instant> instants;
    for (const Stamp *stamp = first; stamp < last; stamp++) {
        bool bracket = stamp->kind >= Kind::load;
        instants.push_back({stamp->begin, stamp, bracket});
        if (bracket)
            instants.push_back({stamp->end, stamp, false});
    }
    std::stable_sort(instants.begin(), instants.end(),
                     [](const Instant &a, const Instant &b) { return a.cycle < b.cycle; });
    return instants;
}

class TraceWriter
{
  public:
    TraceWriter(std::ostream &out, const Harvest &harvest) : out(out), harvest(harvest)
    {
    }

    void write()
    {
        out << "# warpstep-trace: 1\n# source: measured\n# gpu: " << harvest.gpu
            << "\n# schedulers: " << SCHEDULERS << "\n# slots: " << harvest.slots << '\n';
        number_launches();
        if (harvest.dropped)
            out << "# dropped: " << harvest.dropped << '\n';
        out << "cycle,duration,launch,sm,scheduler,slot,block,warp,state,reason,instruction,waits_for,mask,"
               "line,evidence\n";
        for (const SlotLog &log : harvest.logs) {
            const Stamp *end = log.stamps.data() + log.stamps.size();
            for (const Stamp *first = log.stamps.data(), *next; first < end; first = next) {
                next = std::find_if(first + 1, end, [](const Stamp &s) { return s.kind == Kind::start; });
                write_warp(log, first, next);
            }
        }
    }

  private:
    std::ostream &out;
    const Harvest &harvest;
    std::map<uint64_t, size_t> launches; // by %gridid, which grows from launch to launch
    std::string place;                   // the columns from launch to warp, of the warp being written

    void number_launches()
    {
        std::map<uint64_t, uint64_t> kernels;
        for (const SlotLog &log : harvest.logs)
            for (const Stamp &stamp : log.stamps)
                if (stamp.kind == Kind::start)
                    kernels[stamp.end >> 32] = stamp.site;
        for (auto [grid_id, name] : kernels) {
            size_t number = launches.size();
            launches[grid_id] = number;
            out << "# kernel" << (kernels.size() > 1 ? " " + std::to_string(number) : "") << ": "
                << harvest.sites.at(name) << '\n';
        }
    }

    void write_warp(const SlotLog &log, const Stamp *start, const Stamp *last)
    {
        place.clear();
        for (uint64_t number :
             {uint64_t(launches[start->end >> 32]), uint64_t(log.sm), uint64_t(log.warp_id % SCHEDULERS),
              uint64_t(log.warp_id / SCHEDULERS), start->end & UINT32_MAX, uint64_t(start->warp)})
            place += std::to_string(number) + ',';
        std::vector<Instant> instants = instants_of(start, last);
        std::vector<const Stamp *> open;
        for (size_t i = 0; i < instants.size(); i++) {
            const Instant &now = instants[i];
            if (now.opens)
                open.push_back(now.stamp);
            else
                open.erase(std::remove(open.begin(), open.end(), now.stamp), open.end());
            write_instant(now);
            if (i + 1 == instants.size() || instants[i + 1].cycle <= now.cycle + 1)
                continue;
            // Another path's open bracket says nothing of the lanes that ran last.
            auto inside = std::find_if(open.rbegin(), open.rend(),
                                       [&](const Stamp *bracket) { return bracket->mask & now.stamp->mask; });
            write_gap(now.cycle + 1, instants[i + 1].cycle, inside == open.rend() ? nullptr : *inside);
        }
    }

    std::string label_of(const Stamp &stamp) const
    {
        const std::string &site = harvest.sites.at(stamp.site);
        return stamp.kind == Kind::start ? "start" : site.substr(0, site.rfind('\n'));
    }

    std::string lanes_and_line(const Stamp &stamp) const
    {
        const std::string &site = harvest.sites.at(stamp.site);
        std::string mask = "0x";
        for (int shift = 28; shift >= 0; shift -= 4)
            mask += "0123456789abcdef"[stamp.mask >> shift & 15];
        return mask + ',' + (stamp.kind == Kind::start ? "" : csv_field(site.substr(site.rfind('\n') + 1)));
    }

    void write_instant(const Instant &instant)
    {
        const Stamp &stamp = *instant.stamp;
        out << instant.cycle << ",1," << place << "selected,,"
            << (stamp.kind >= Kind::load ? "probe" : csv_field(label_of(stamp))) << ",," << lanes_and_line(stamp)
            << ",measured\n";
    }

    void write_gap(uint64_t begin, uint64_t end, const Stamp *bracket)
    {
        out << begin << ',' << end - begin << ',' << place;
        if (!bracket)
            out << "active,,,,,";
        else if (bracket->kind == Kind::math)
            out << "active,," << csv_field(label_of(*bracket)) << ",,";
        else if (bracket->kind == Kind::load)
            out << "stalled,long_scoreboard,," << csv_field("LDG " + label_of(*bracket)) << ',';
        else if (bracket->kind == Kind::shared)
            out << "stalled,short_scoreboard,," << csv_field("LDS " + label_of(*bracket)) << ',';
        else
            out << "stalled,barrier,,BAR,";
        out << (bracket ? lanes_and_line(*bracket) : "") << ",inferred\n";
    }
};

} // namespace warpstep::detail
