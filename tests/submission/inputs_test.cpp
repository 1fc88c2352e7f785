#include <random>

#include "base/error.hpp"
#include "base/text.hpp"
#include "inputs/archive.hpp"
#include "inputs/inputs.hpp"
#include "tests/submission/samples.hpp"

namespace hone::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class SentFiles : public testing::Test {
 protected:
  void SetUp() override {
    replace_file(folder_ / "card/clblast_xaxpy_32.json", text_);
    fs::create_directory(folder_ / "sent");
  }

  // Packs the folder "card" into "sent".
  fs::path pack(const std::string& name, const std::string& letters = "cf") const {
    const std::string format = name.ends_with(".zip") ? "--format=zip" : "--format=pax";
    EXPECT_EQ(
        run_in(folder_.path(), {"cmake", "-E", "tar", letters, "sent/" + name, format, "./card"})
            .status,
        0);
    return folder_ / "sent" / name;
  }

  // The rows, or the error, and then the warnings.
  static std::string rows_in(const fs::path& path) {
    Remarks remarks;
    std::string text;
    try {
      const std::vector<hone::Run> files = load_runs({path.string()}, remarks);
      for (const Answer& row : answers_of(files, {}, remarks)) text += to_text(row.overall());
    } catch (const Error& error) {
      text = error.what();
    }
    for (const std::string& warning : remarks.warnings) text += '\n' + warning;
    return text;
  }

  TempFolder folder_;
  std::string text_ =
      clblast_text("xaxpy", {{"n", 4194304}}, {{{"VW", 1}, {"WGS", 256}, {"WPT", 1}}});
  std::string row_ = "VW=1 WGS=256 WPT=1";
};

TEST_F(SentFiles, MayEndInJsonTxt) {
  replace_file(folder_ / "sent/clblast_xaxpy_32.JSON.txt", text_);
  EXPECT_EQ(rows_in(folder_ / "sent"), row_);
}

TEST_F(SentFiles, AreNeverPassedOverInSilence) {
  const std::vector<std::string> names = {"pasted.txt", "clblast_pad_32.json.bak", "more.7z"};
  for (const std::string& name : names) {
    replace_file(folder_ / "card" / name, name == names[0] ? text_ : "");
  }
  replace_file(folder_ / "card/README.txt", "The key is \"kernel_family\".");
  const std::string said = rows_in(folder_ / "card");
  for (const std::string& name : names) EXPECT_THAT(said, HasSubstr(name));
  EXPECT_THAT(said, testing::Not(HasSubstr("README")));
}

TEST_F(SentFiles, MayBeNamedWithTheirJournals) {
  replace_file(folder_ / "card/xaxpy_32.journal", "{}\n{}\n");
  const Outcome outcome = hone_db(folder_.path(), {"export", "card/clblast_xaxpy_32.json",
                                                   "card/xaxpy_32.journal", "--out", "out"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("xaxpy_32.journal: it is a journal"));
}

#ifdef HONE_HAS_LIBARCHIVE

TEST_F(SentFiles, MayBeInArchivesNamedOrFound) {
  replace_file(folder_ / "card/clblast_xaxpy_32.json",
               "\xef\xbb\xbf" + join(split(text_, '\n'), "\r\n"));
  replace_file(folder_ / "card/__MACOSX/._clblast_xaxpy_32.json", "not JSON");
  for (const auto& [name, letters] : std::map<std::string, std::string>{{"a.zip", "cf"},
                                                                        {"b.tar", "cf"},
                                                                        {"c.tar.gz", "czf"},
                                                                        {"d.TBZ2", "cjf"},
                                                                        {"e.tar.xz", "cJf"}}) {
    EXPECT_EQ(rows_in(pack(name, letters)), row_) << name;
  }
  EXPECT_EQ(rows_in(folder_ / "sent"), row_);
  ASSERT_EQ(hone_db(folder_.path(), {"export", "sent/a.zip", "--out", "out"}).status, 0);
  EXPECT_EQ(content_of(folder_ / "out/clblast_xaxpy_32.json"), text_);
}

TEST_F(SentFiles, AnArchiveIsKnownByItsContentAndItsLinksHideNothing) {
  fs::create_symlink("clblast_xaxpy_32.json", folder_ / "card/latest_32.json");
  const fs::path renamed = folder_ / "sent/card.tar (1).gz";
  fs::rename(pack("card.tar.gz", "czf"), renamed);
  for (const fs::path& path : {renamed, renamed.parent_path()}) {
    EXPECT_THAT(rows_in(path), testing::AllOf(testing::StartsWith(row_),
                                              HasSubstr("latest_32.json: it is only a link")));
  }
  fs::resize_file(renamed, fs::file_size(renamed) / 2);
  EXPECT_THAT(rows_in(renamed), HasSubstr("cannot read the archive: it is damaged"));
}

TEST_F(SentFiles, WhatIsZippedComesBackWhole) {
  std::mt19937 dice(1);
  std::map<std::string, std::string> texts;
  for (int i = 0; i < 20; ++i) {
    std::string& bytes = texts[fmt::format("folder/{}", i)];
    while (dice() % 300 != 0) bytes += static_cast<char>(dice());
  }
  replace_file(folder_ / "all.zip", zip_of(texts));
  std::map<std::string, std::string> unpacked;
  for (const Document& file : read_archive(folder_ / "all.zip"))
    unpacked[file.path.generic_string()] = file.bytes.value();
  EXPECT_EQ(unpacked, texts);
}

TEST_F(SentFiles, FaultsInArchivesAreNamed) {
  fs::rename(pack("inner.zip"), folder_ / "card/inner.zip");
  EXPECT_THAT(rows_in(pack("a.zip")), HasSubstr("card/inner.zip: it is an archive inside"));
  replace_file(folder_ / "card/clblast_pad_32.json", "{");
  EXPECT_THAT(rows_in(pack("a.zip")), HasSubstr("card/clblast_pad_32.json: not valid JSON"));
  replace_file(folder_ / "sent/a.zip", "not an archive");
  EXPECT_THAT(rows_in(folder_ / "sent"), HasSubstr("a.zip: cannot read the archive"));
}

TEST_F(SentFiles, AnArchiveThatUnpacksTooFarIsRefused) {
  replace_file(folder_ / "card/zeros", "");
  fs::resize_file(folder_ / "card/zeros", kMaxArchiveBytes + 1);
  EXPECT_THAT(rows_in(pack("a.tgz", "czf")),
              HasSubstr("unpacks to more than the limit of 256 MiB"));
}

TEST_F(SentFiles, ADamagedArchiveGivesItsRowOrAnError) {
  const fs::path archive = pack("a.zip");
  const std::string whole = read_file(archive, kMebibyte);
  std::mt19937 dice(1);
  for (int round = 0; round < 100; ++round) {
    std::string bytes = whole;
    bytes[dice() % bytes.size()] = static_cast<char>(dice());
    if (round % 4 == 0) bytes.resize(dice() % bytes.size());
    replace_file(archive, bytes);
    EXPECT_THAT(rows_in(archive), testing::AnyOf(testing::StartsWith(row_), HasSubstr("a.zip")))
        << round;
  }
}

#else

TEST_F(SentFiles, AnArchiveNeedsLibarchive) {
  EXPECT_THAT(rows_in(pack("a.zip")), HasSubstr("built without libarchive"));
}

#endif

TEST(Verify, ChecksTheRowThatGenerateWrites) {
  if (!has_clblast_library()) GTEST_SKIP() << "CLBlast's library is not installed";
  const TempFolder folder;
  const NamedValues sizes = {{"n", 2097152}};
  replace_file(folder / "results/1.json",
               clblast_text("xdot_1", sizes, {{{"WGS1", 256}}, {{"WGS1", 64}}}));
  replace_file(folder / "results/2.json",
               clblast_text("xdot_2", sizes, {{{"WGS2", 128}}, {{"WGS2", 64}}}));
  const Outcome outcome = run_in(folder.path(), {program("hone"), "verify", "--json"},
                                 {{"TMPDIR", folder.path().string()}});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const std::vector<JsonValue> rows = JsonValue::parse(outcome.out, "output").items();
  ASSERT_EQ(rows.size(), 1U);
  EXPECT_EQ(to_text(rows[0]["parameters"].named_integers()), "WGS1=256 WGS2=128");
}

}  // namespace
}  // namespace hone::test
