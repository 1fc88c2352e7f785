#include "tuner/measure/job.hpp"

namespace hone {

Json to_json(const Job& job) {
  Json json = Json::object({{"candidates", job.candidates}});
  if (const auto* screen = std::get_if<ScreenRequest>(&job.request)) {
    Json further = Json::list();
    for (const FurtherSizes& at : screen->further) {
      further.add(Json::object({{"sizes", at.sizes},
                                {"problem", at.problem},
                                {"best_ms", at.best_ms},
                                {"judged_at", at.judged_at},
                                {"below_ms", at.below_ms}}));
    }
    json.set("screen", Json::object({{"sizes", screen->sizes},
                                     {"problem", screen->problem},
                                     {"best_ms", screen->best_ms},
                                     {"further", further},
                                     {"keeps_buffers", screen->keeps_buffers}}));
  } else if (const auto* race = std::get_if<RaceRequest>(&job.request)) {
    json.set("race", Json::object({{"sizes", race->sizes},
                                   {"allowance_s", race->allowance_s},
                                   {"confirms", race->confirms}}));
  } else {
    const auto& verify = std::get<VerifyRequest>(job.request);
    json.set("verify", verify.routine);
    json.set("timed_at", verify.timed_at);
    json.set("nearby", verify.nearby);
    json.set("rows", verify.rows);
    json.set("allowance_s", verify.allowance_s);
  }
  return json;
}

Job job_from(const JsonValue& json, std::shared_ptr<const Workload> workload) {
  Job job{std::move(workload), {}, {}};
  for (const JsonValue& values : json["candidates"].items())
    job.candidates.push_back(values.values());
  if (const auto screen = json.find("screen")) {
    ScreenRequest request{(*screen)["sizes"].named_integers(),
                          static_cast<std::size_t>((*screen)["problem"].integer()),
                          (*screen)["best_ms"].real(),
                          {},
                          (*screen)["keeps_buffers"].boolean()};
    for (const JsonValue& at : screen->items_of("further")) {
      request.further.push_back(
          {at["sizes"].named_integers(), static_cast<std::size_t>(at["problem"].integer()),
           at["best_ms"].real(), static_cast<std::size_t>(at["judged_at"].integer()),
           at["below_ms"].real()});
    }
    job.request = std::move(request);
  } else if (const auto race = json.find("race")) {
    job.request = RaceRequest{(*race)["sizes"].named_integers(), (*race)["allowance_s"].real(),
                              (*race)["confirms"].boolean()};
  } else {
    VerifyRequest request{json["verify"].text(), json["timed_at"].named_integers()};
    for (const JsonValue& at : json["nearby"].items())
      request.nearby.push_back(at.named_integers());
    for (const JsonValue& row : json["rows"].items()) request.rows.push_back(row.values());
    request.allowance_s = json["allowance_s"].real();
    job.request = std::move(request);
  }
  return job;
}

Json to_json(const Report& report) {
  return Json::object({{"kind", static_cast<int>(report.kind)},
                       {"step", static_cast<int>(report.step)},
                       {"turn", static_cast<int>(report.turn)},
                       {"candidate", report.candidate ? Json(*report.candidate) : Json()},
                       {"measurement", report.measurement ? to_json(*report.measurement) : Json()},
                       {"text", report.text}});
}

Report report_from(const JsonValue& json) {
  Report report;
  report.kind = static_cast<Report::Kind>(json["kind"].integer());
  report.step = static_cast<Step>(json["step"].integer());
  report.turn = static_cast<Turn>(json["turn"].integer());
  if (const auto candidate = json.find("candidate")) report.candidate = candidate->integer();
  if (const auto outcome = json.find("measurement")) {
    report.measurement = measurement_from(*outcome, (*outcome)["values"].items().size());
  }
  report.text = json["text"].text();
  return report;
}

}  // namespace hone
