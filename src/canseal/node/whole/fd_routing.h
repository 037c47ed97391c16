// Takes a frame from a CAN FD driver to the stream that it is for.
#pragma once

#include "../../base/fd_frame.h"
#include "../frame_routing.h"
#include "seal_routing.h"

namespace canseal {
namespace detail {

// As routeFrame(). A stream of FD frames takes either kind, and all else only its own.
inline bool routeFdFrame(NodeState& node, const FdFrame& frame) {
  const Part part = partOf(node, frame.id);
  Link* link = findLink(node, frame.id, part);
  if (link == nullptr && part == Part::Data) {
    link = findSealedBy(node, frame.id);
    if (link == nullptr) {
      return passPlainFrame(node, frame);
    }
  }
  if (link == nullptr) {
    return true;
  }
  const auto takeFd = pointerInFlash(link->steps->takeFd);
  if (takeFd != nullptr && part == Part::Data && !frame.remote) {
    return takeFd(*link, node, frame);
  }
  if (frame.fd) {
    node.drop(part == Part::Data ? Drop::WrongLength : Drop::BadControl);
    return true;
  }
  Frame classic;
  copyFrame(classic, frame);
  return routeFrame(node, classic);
}

}  // namespace detail
}  // namespace canseal
